// Decides who goes next: always the earliest in modelled time, and among equals the first to ask.
//
// A processor runs ahead of the others while it touches nothing that they share. Before it does, it calls `catch_up`.
// A CB's counts and the coprocessor know the time of each change, so they need no such care.
#pragma once

#include <cstdint>
#include <queue>
#include <vector>

#include "base/observers.h"
#include "machine/core.h"
#include "machine/journal.h"
#include "machine/observer.h"
#include "noc/network.h"

namespace xbench {

class Scheduler {
public:
    // A processor's turn to run; or, without one, the network event that a shake has put off.
    struct Turn {
        Cycle time;
        uint64_t order;
        Processor* processor;
        uint32_t event = 0;

        bool operator<(const Turn& other) const { return time != other.time ? time > other.time : order > other.order; }
    };

    Scheduler(const noc::Network& network, Journal& journal, const Observers<Observer>& observers)
        : network_(network), journal_(journal), observers_(observers) {}

    void reset();

    // No processor that is yet to run is behind this.
    Cycle now() const { return now_; }
    Cycle next_time() const { return turns_.empty() ? noc::kNever : turns_.top().time; }
    // Nothing but the running processor acts before this.
    Cycle horizon() const { return std::min(next_time(), network_.next_time()); }
    Turn take();
    bool has_events() const { return events_; }

    void queue(Processor& processor);
    // Whether all that comes before the processor's time has happened. If not, it is queued to try again.
    bool catch_up(Processor& processor);

    // When it wakes, it goes on from its pc. A change to an L1 word in its `watched` wakes it.
    void block(Processor& processor, Wait wait, uint64_t detail = 0);
    void wake(Processor& processor, Cycle time);
    // For a wait whose end is known already.
    void wait_until(Processor& processor, Cycle time, Wait wait, uint64_t detail = 0) {
        if (time <= processor.time) return;
        processor.now.wait = wait;
        processor.now.wait_detail = detail;
        pass_time(processor, time);
    }
    void forget_watches(Processor& processor);

    void l1_changed(Core& core, Range range, Cycle time);
    void put_off(uint32_t event, Cycle time);

private:
    void pass_time(Processor& processor, Cycle time);

    const noc::Network& network_;
    Journal& journal_;
    const Observers<Observer>& observers_;
    std::priority_queue<Turn> turns_;
    uint64_t order_ = 0;
    uint32_t events_ = 0;
    Cycle now_ = 0;
};

}  // namespace xbench
