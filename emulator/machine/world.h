// All that the handlers of traps and accesses work on.
#pragma once

#include <string>
#include <vector>

#include "checks/fault.h"
#include "machine/journal.h"
#include "machine/memories.h"
#include "machine/scheduler.h"
#include "machine/tensix.h"
#include "noc/chip.h"
#include "noc/network.h"

namespace xbench {

struct World {
    // Of calls that the network knows nothing about, in cycles.
    struct Costs {
        Cycle cb_call, wait, set_state;
    };

    explicit World(const noc::Chip& chip);

    // "core (1, 0)" or "DRAM bank 3".
    std::string name(Node node) const;

    const noc::Chip chip;
    const uint32_t columns;
    const Costs costs;
    Memories memories;
    noc::Network network;
    Journal journal;
    Scheduler scheduler;
    std::vector<Tensix> tensixes;
    Checks checks;
};

// Says what an L1 address is part of: "semaphore 2", "0x1b480 (CB 0 + 64)" or "0x80000".
std::string describe(const World& world, const Tensix& tensix, uint32_t address);

[[noreturn]] void fail(Check check, const Processor& processor, std::string text, std::optional<Site> origin = {});

}  // namespace xbench
