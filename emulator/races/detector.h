// Finds accesses that nothing orders, by what the kernels waited for and never by this run's timing.
//
// It watches each access, signal and wait as it happens, and lasts for one launch.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "machine/strays.h"
#include "races/flag.h"
#include "races/handovers.h"
#include "races/pipeline.h"
#include "races/scene.h"
#include "races/shadows.h"
#include "races/thread.h"
#include "races/unwritten.h"

namespace xbench::races {

inline constexpr Check kChecks[] = {Check::ReadBarrier, Check::WriteSource, Check::Race,
                                    Check::LostSignal,  Check::PassedValue, Check::Unwritten,
                                    Check::LeftState,   Check::L1Cache,     Check::InFlight};

// These are about CBs, but some of their cases are matters of order.
inline constexpr Check kSharedChecks[] = {Check::CbPop, Check::CbOwner, Check::CbCapacity};

// Where a flag is: in DRAM or not, its bank or core, and its address.
using FlagKey = std::tuple<bool, uint32_t, uint32_t>;
using Hindsight = std::map<FlagKey, Doubts>;

// It clears the trails, so it must watch after all others that read them.
class Detector final : public Observer {
public:
    Detector(World& world, Judge& judge, const Strays& strays, std::span<Processor* const> processors,
             Hindsight hindsight);
    Detector(const Detector&) = delete;

    // ---- Processors: detector.cpp ----

    void follows(Core& core) override;
    void accesses(Processor& processor, const MemoryAccess& access) override;
    void traps(Processor& processor, abi::Trap trap) override;
    void ends_wait(Processor& processor, uint32_t address, riscv::Wanted wanted) override;
    void mails(Processor& processor, tensix::Signal signal, bool sends) override;

    // ---- CBs: pages.cpp ----

    void calls(Processor& processor, abi::Trap trap, const CbCall& call) override;
    void grants(Processor& processor, const CbCall& call) override;
    void counts(const tensix::Origin& origin, tensix::Party party, uint32_t cb, bool pushed) override;

    // ---- The coprocessor: tiles.cpp ----

    void signals(const tensix::Origin& origin, tensix::Party party, tensix::Signal signal, Cycle) override;
    void awaits(const tensix::Origin& origin, tensix::Party party, tensix::Signal signal) override;
    void joins(const tensix::Origin& origin, tensix::Party waiter, tensix::Party party) override;
    void touches(const tensix::Origin& origin, const tensix::TileAccess& access) override;
    void uses(const tensix::Origin& origin, const tensix::DstAccess& access) override;

    // ---- The NoC: requests.cpp ----

    void sends(Processor& processor, const Request& request, std::span<const Node> targets) override;
    void reads_source(uint32_t tag, Node node, Range range) override;
    void lands(uint32_t tag, Node node, Range range, const uint8_t* data) override;
    void forgets(uint32_t tag) override { flights_[tag] = {}; }
    void passes_barrier(Processor& processor, uint32_t noc, Niu::Count count) override;
    void ends(Processor& processor) override;

    // ---- The end of the launch: flags.cpp ----

    void check_left_state() const;
    Hindsight hindsight() const;
    std::optional<Site> last_increment() const { return last_increment_; }
    Shadows& shadows() { return shadows_; }
    const Unwritten& unwritten() const { return unwritten_; }

private:
    // The unpackers read a tile in pieces. Those of one push are held back, to go to the shadows whole.
    struct Unpacking {
        Ref<Access> access;
        tensix::Origin origin;
        std::vector<Range> pieces;
    };
    // Of pages that the processor does not know to have been pushed.
    struct EarlyPop {
        Site site;
        CbCall call;
    };
    // What it keeps for each core.
    struct Local {
        std::unique_ptr<Pipeline> pipeline;
        Unpacking unpacking;
        checks::Lagging<bool> untilizes;
        std::map<uint32_t, EarlyPop> early_pops;  // each CB's latest
        std::map<uint8_t, std::deque<Clock>> mailboxes;
    };

    Thread& thread_of(const Processor& processor) { return *processors_[processor.number]; }
    // The processor's clock has moved on.
    void tell_stream(const Processor& processor);

    void load(Processor& processor, Range range);
    void scalar_load(Thread& thread, Place place, Range range, bool steers);
    Ref<Access> scalar_store(Thread& thread, Place place, Range range, Bytes bytes);
    // Returns whether all of the range is bytes that nothing wrote.
    bool read(Node node, Range range, const Ref<Access>& access);
    void write(Node node, Range range, const Ref<Access>& access, Bytes bytes);
    void suspect(Node node, Range range, const Access& access);

    void check_push(Site site, const CbCall& call, const Clock& clock);
    void check_pop(Thread& thread, Site site, const CbCall& call);

    void check_pushed(const Processor& processor, const CbCall& call);
    void check_wait(const Processor& processor, uint32_t cb);
    void reject_pop(const CircularBuffer& buffer, const EarlyPop& pop, const Clock& clock, std::optional<Site> wait);
    void reject_rivals(uint32_t cb, Site wait, Site pop);

    void accumulate(uint32_t core, Range range, const Ref<Access>& access);
    void finish_unpacking(uint32_t core) {
        if (locals_[core].unpacking.access) read_pieces(core);
    }
    void read_pieces(uint32_t core);

    Flag& flag(Node node, Range range);
    bool has_flag(Node node, Range range) const;
    bool goes_to_flag(const Access& send) const;
    // Returns whether the thread learnt of a transfer.
    bool look(Thread& thread, Place place, Node node, Range range, std::optional<riscv::Wanted> wanted);

    Ref<Access> issue(Processor& processor, const Request& request, std::span<const Node> targets);
    void fail_in_flight(const Access& request) const;
    void see_own_copy(const Access& send, Stamp now);

    World& world_;
    Judge& judge_;
    const Strays& strays_;
    const Scene scene_{world_, judge_};
    const Hindsight hindsight_;
    std::vector<Thread> threads_;
    std::vector<Thread*> processors_;  // by their numbers
    std::unordered_map<uint32_t, Route> routes_;
    std::vector<Local> locals_;
    std::vector<Ref<Access>> flights_;                               // by tag
    std::vector<std::map<uint32_t, Flag>> core_flags_, bank_flags_;  // by address
    std::vector<Ref<Access>> left_to_receivers_;  // requests that some wait must show before the launch is over
    Shadows shadows_;
    Handovers handovers_{world_.cores};
    Unwritten unwritten_;
    std::optional<Site> last_increment_;
};

}  // namespace xbench::races
