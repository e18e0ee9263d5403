// Both NoCs and the DRAM banks as a deterministic discrete-event model. It knows times, never data.
//
//     network.issue(transfer, now);                    // then park the processor until its Issued event
//     while (auto event = network.advance(limit)) ...  // limit: the time of the earliest processor that can run
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "noc/chip.h"
#include "noc/transfer.h"

namespace xbench::noc {

class Network {
public:
    explicit Network(const Chip& chip);
    ~Network();

    // Back to cycle 0 with nothing in flight and no load counted. `draw` chooses the random waits of multicasts.
    void reset(uint32_t draw = 0);

    // A processor begins the call at `time`, which may be ahead of the network; a time before the last event counts
    // as that event's. The caller has checked that the coordinates and the bank exist.
    void issue(const Transfer& transfer, Cycle time);

    // Runs up to the next event and returns it, or nothing if none comes by `limit` (inclusive). Events come in time
    // order. Nothing at kNever means that the network is empty, or that all it holds waits for an open linked chain.
    std::optional<Event> advance(Cycle limit);

    // No event comes before this time, though none need come at it. kNever if nothing can happen.
    Cycle next_time() const;

    // The cores that a multicast reaches, wrapping as the hardware does.
    std::vector<Coord> destinations(const Transfer& transfer) const;

    Loads loads() const;
    // The most cycles that one sender of multicasts has waited at random.
    Cycle backed_off() const;

private:
    class Model;
    std::unique_ptr<Model> model_;
};

}  // namespace xbench::noc
