// The critical path: the chain of instructions, transfers and tile operations that ends when the launch does.
//
// Each processor carries the chain that led to its present. When a wait ends, it takes over the chain of what ended it.
// The work of a compute thread and its engines goes on from the latest moment that the thread knows of.
#pragma once

#include <array>
#include <map>
#include <tuple>
#include <vector>

#include "machine/world.h"
#include "profile/chain.h"

namespace xbench::profile {

class Path final : public Observer {
public:
    struct Entry {
        Activity activity;  // if running, of one instruction
        double cycles;
        Cycle waited;
    };

    Path(const World& world, std::span<Processor* const> processors);

    // By core and CB, on the path or not.
    const std::map<std::pair<uint32_t, uint32_t>, Cycle>& waits_for_room() const { return waits_for_room_; }
    std::vector<Entry> entries() const;

    void ran(const Processor& processor) override;
    void begins_step(Processor& processor) override;
    void ends_step(Processor& processor, bool done) override;
    void waited(const Processor& processor, Cycle until) override;

    void sends(Processor& processor, const Request& request, std::span<const Node> targets) override;
    void moves(uint32_t tag) override { cause_ = requests_[tag]; }
    void forgets(uint32_t tag) override { requests_[tag] = {}; }
    void counts(const tensix::Origin& origin, tensix::Party party, uint32_t cb, bool pushed) override;

    void works(const tensix::Origin& origin, tensix::Party engine, Cycle begin, Cycle end) override;
    void signals(const tensix::Origin& origin, tensix::Party party, tensix::Signal signal, Cycle time) override;
    void awaits(const tensix::Origin& origin, tensix::Party party, tensix::Signal signal) override;
    void mails(Processor& processor, tensix::Signal signal, bool sends) override;

private:
    // More than a thread's queue holds.
    static constexpr size_t kKeptPushes = 32;

    // A call whose effect may end waits, now or later.
    struct Cause {
        Chain chain;
        Site site{};
        bool over_dram = false;
    };

    // Causes by the time at which they take effect, which for a processor that lags behind is the future.
    class Moments {
    public:
        void add(const Cause& cause) { causes_.insert_or_assign(cause.chain.end(), cause); }
        const Cause* latest_by(Cycle time) const;
        // Nobody asks about an earlier time again.
        void forget_before(Cycle time);

    private:
        std::map<Cycle, Cause> causes_;
    };

    struct Track {
        Chain chain;
        Site site;  // of its latest step
        Cycle step_began = 0;
        bool in_step = false;
        std::array<Chain, kKeptPushes> pushes;  // by ticket
        Moments moments;                        // the ends of its engines' work, and the signals that it has awaited
    };

    Track& track_at(Site site) { return tracks_[world_.cores[site.core].processor_at(site).number]; }
    // What let an instruction go ahead at that time.
    Chain before(const tensix::Origin& origin, Cycle time);
    // An effect that an instruction has at that time.
    Cause effect(const tensix::Origin& origin, tensix::Party party, Cycle time);
    Cause& cause_of(Site site, tensix::Signal signal);

    const World& world_;
    const std::span<Processor* const> processors_;
    std::vector<Track> tracks_;
    Cause cause_;                                                     // of what is happening
    std::vector<Cause> requests_;                                     // by tag
    std::map<std::tuple<uint32_t, uint32_t, bool>, Moments> counts_;  // by core, CB and `pushed`
    std::map<std::tuple<uint32_t, tensix::Signal::Kind, uint8_t, uint32_t>, Cause> signals_;  // by core and signal
    std::map<std::pair<uint32_t, uint32_t>, Cycle> waits_for_room_;
};

}  // namespace xbench::profile
