// Decides who goes next: always the earliest in modelled time, and among equals the first to ask.
//
// A processor runs ahead of the others while it touches nothing that they share. Before it does, it calls `catch_up`.
#pragma once

#include <cstdint>
#include <queue>
#include <vector>

#include "machine/journal.h"
#include "machine/tensix.h"
#include "noc/network.h"

namespace xbench {

class Scheduler {
public:
    // A processor's turn to run; or a CB count that the other side now gets to see; or, with neither a processor nor
    // a core, the network event that a shake has put off, whose number is in `cb`.
    struct Turn {
        Cycle time;
        uint64_t order;
        Processor* processor;
        Tensix* tensix = nullptr;
        uint32_t cb = 0, pages = 0;
        bool push = false;

        bool operator<(const Turn& other) const { return time != other.time ? time > other.time : order > other.order; }
    };

    Scheduler(const noc::Network& network, Journal& journal) : network_(network), journal_(journal) {}

    void reset(bool free_compute);

    Cycle next_time() const { return turns_.empty() ? noc::kNever : turns_.top().time; }
    // Nothing but the running processor acts before this.
    Cycle horizon() const { return std::min(next_time(), network_.next_time()); }
    Turn take();
    bool has_late_counts() const { return late_counts_; }

    void queue(Processor& processor);

    // Whether all that comes before the processor's time has happened. If not, it is queued to try again.
    bool catch_up(Processor& processor);

    // When it wakes, it goes on from its pc. A change to an L1 word in its `watched` wakes it.
    void block(Processor& processor, Wait wait, uint64_t detail = 0);
    void wake(Processor& processor, Cycle time);
    // Puts the cycles up to `time` down to the processor's current wait.
    void pass_time(Processor& processor, Cycle time);
    void forget_watches(Processor& processor);

    void l1_changed(Tensix& tensix, Range range, Cycle time);
    void publish(Tensix& tensix, uint32_t cb, uint32_t pages, bool push, Cycle time);
    void publish_later(Tensix& tensix, uint32_t cb, uint32_t pages, bool push, Cycle time);
    void put_off(uint32_t event, Cycle time);

private:
    const noc::Network& network_;
    Journal& journal_;
    std::priority_queue<Turn> turns_;
    uint64_t order_ = 0;
    uint32_t late_counts_ = 0;
    Cycle now_ = 0;
    bool free_compute_ = false;
};

}  // namespace xbench
