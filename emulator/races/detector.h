// Finds accesses that nothing orders, by what the kernels waited for and never by this run's timing.
//
// The machine tells it of each access, signal and wait as it happens. It lasts for one launch.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <unordered_map>
#include <vector>

#include "machine/request.h"
#include "machine/world.h"
#include "races/flag.h"
#include "races/handovers.h"
#include "races/shadows.h"
#include "races/thread.h"
#include "races/unwritten.h"

namespace xbench::races {

// Where a flag is: in DRAM or not, its bank or core, and its address.
using FlagKey = std::tuple<bool, uint32_t, uint32_t>;
using Hindsight = std::map<FlagKey, Doubts>;

class Detector {
public:
    Detector(World& world, std::span<Processor* const> processors, Hindsight hindsight);

    // ---- Processors: detector.cpp ----

    // Takes in the core's trail. That must come before all else that concerns the core.
    void follow_trail(Core& core) {
        if (!tensix.trail.empty()) follow(core);
    }
    // The processor's next instruction, which is off the fast path, is about to do this.
    void load(Processor& processor, Range range);
    void store(Processor& processor, Range range, const uint8_t* data);
    void tile(Processor& processor, Range range, bool packs);
    void wait_on(const Processor& processor, uint32_t address) {
        flag({false, processor.core->number}, {address, address + 4});
    }
    void end_wait(Processor& processor, uint32_t address, riscv::Wanted wanted);

    // `range` is the pages, and `buffer` has counted them.
    void push(Processor& processor, const CircularBuffer& buffer, Range range);
    void pop(Processor& processor, const CircularBuffer& buffer, Range range);
    void grant(Processor& processor, const CircularBuffer& buffer, uint32_t pages, bool room);
    bool knows_of_room(const Processor& processor, const CircularBuffer& buffer, uint32_t pages) const;

    // ---- The NoC: requests.cpp ----

    Ref<Access> issue(Processor& processor, const Request& request, std::span<const Node> targets);
    void read_source(const Ref<Access>& access, Node node, Range range);
    // Memory still holds the old bytes.
    void land(const Ref<Access>& access, Node node, Range range, const uint8_t* data);
    void barrier(Processor& processor, uint32_t noc, uint32_t pending, uint32_t trid);
    void check_nothing_in_flight(const Processor& processor);
    bool goes_to_flag(const Access& send) const;

    // ---- The end ----

    void check_left_state() const;
    Hindsight hindsight() const;
    const Unwritten& unwritten() const { return unwritten_; }

private:
    // A compute kernel's own instructions, its unpacker and its packer are consecutive threads.
    Thread& own_thread(const Processor& processor);
    Thread& engine(const Processor& processor, bool packs);
    void tell_engines(const Processor& processor, bool all);

    void follow(Core& core);
    void scalar_load(Thread& thread, Place place, Range range, bool steers);
    Ref<Access> scalar_store(Processor& processor, Place place, Range range, Bytes bytes);
    // Returns whether all of the range is bytes that nothing wrote.
    bool read(Node node, Range range, const Ref<Access>& access);
    void write(Node node, Range range, const Ref<Access>& access, Bytes bytes);
    void suspect(Node node, Range range, const Access& access);

    Flag& flag(Node node, Range range);
    bool has_flag(Node node, Range range) const;
    // Returns whether the thread learnt of a transfer.
    bool look(Thread& thread, Place place, Node node, Range range, std::optional<riscv::Wanted> wanted);
    const Access* still_open(const Thread& owner, int stage, Range range, const Clock& clock) const;
    void fail_in_flight(const Access& add) const;

    World& world_;
    const Hindsight hindsight_;
    std::vector<Thread> threads_;
    std::unordered_map<uint32_t, Route> routes_;
    std::vector<std::map<uint32_t, Flag>> core_flags_, bank_flags_;  // by address
    std::vector<Ref<Access>> left_to_receivers_;  // increments that some wait must show before the launch is over
    Shadows shadows_;
    Handovers handovers_;
    Unwritten unwritten_;
};

inline Place place_of(const Processor& processor) { return {processor.site().pc, processor.site().ra}; }

}  // namespace xbench::races
