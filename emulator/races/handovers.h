// The order that CBs give. A wait shows the push that completed its pages, and a reserve the pop that freed them.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "machine/core.h"
#include "races/thread.h"

namespace xbench::races {

class Handovers {
public:
    explicit Handovers(std::span<const Core> cores) : cores_(cores), signals_(cores.size() * abi::kMaxCbs) {}

    // `buffer` has already counted the pages.
    void give(const Clock& clock, Site site, const CircularBuffer& buffer, bool push);
    void take(Thread& thread, const CircularBuffer& buffer, const CbCall& call);

    // Whether a push with this clock knows of the pop that made room for it, however it learnt of it.
    bool knows_of_room(const Clock& clock, Site site, const CircularBuffer& buffer, const CbCall& call) const;

    // The same for a pop, and the push of its last page.
    bool knows_of_pages(const Clock& clock, const CircularBuffer& buffer, const CbCall& call) const;

    // A data-movement kernel begins a wait. Gives another processor's pop, if nothing orders the two.
    std::optional<Site> begin_wait(Thread& thread, Site site, const CircularBuffer& buffer);
    // The same the other way round, for a pop with this clock.
    std::optional<Site> unseen_wait(const Clock& clock, Site site, const CircularBuffer& buffer);

    std::optional<Site> last_awaited_push(const CircularBuffer& buffer) const;

private:
    struct Signal {
        uint32_t count;  // of all pages pushed, or popped, with this call
        Clock clock;
        Site site;
    };
    struct Waiter {
        Stamp stamp;
        Site site;
    };
    struct Signals {
        std::vector<Signal> pushes, pops;  // those that a call can still need
        std::optional<Site> last_awaited_push;
        std::vector<Waiter> waiters;  // each one's latest wait
    };

    const Signal* needed(const CircularBuffer& buffer, const CbCall& call) const;

    size_t index_of(const CircularBuffer& buffer) const {
        const size_t core =
            (reinterpret_cast<uintptr_t>(&buffer) - reinterpret_cast<uintptr_t>(cores_.data())) / sizeof(Core);
        return core * abi::kMaxCbs + (&buffer - cores_[core].cbs.data());
    }
    Signals& of(const CircularBuffer& buffer) {
        std::unique_ptr<Signals>& signals = signals_[index_of(buffer)];
        return *(signals ? signals : signals = std::make_unique<Signals>());
    }

    std::span<const Core> cores_;
    std::vector<std::unique_ptr<Signals>> signals_;
};

}  // namespace xbench::races
