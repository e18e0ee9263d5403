// All that the handlers of traps and accesses work on.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/observers.h"
#include "machine/core.h"
#include "machine/free_work.h"
#include "machine/journal.h"
#include "machine/memories.h"
#include "machine/observer.h"
#include "machine/scheduler.h"
#include "machine/shake.h"
#include "machine/strays.h"
#include "noc/chip.h"
#include "noc/network.h"

namespace xbench {

// The parts of the firmware's L1 that the kernel API uses. Each tree has them elsewhere.
struct FirmwareMemory {
    Range zeros, counters, inline_words;

    bool is_scratch(uint32_t address) const { return counters.contains(address) || inline_words.contains(address); }
};

struct World {
    // Of what the network and the coprocessor know nothing about, in cycles.
    struct Costs {
        Cycle noc_load, register_load, compute_result, poll_again;
    };

    World(const noc::Chip& chip, uint32_t cb_base, uint32_t poison);

    // Below the first CB a card has the firmware, its mailboxes and the kernels' code.
    std::array<Range, 2> firmware() const { return {{{0, kSemaphores.start}, {kArgs.end, cb_base}}}; }
    bool is_firmware(Range range) const { return range.overlaps(firmware()[0]) || range.overlaps(firmware()[1]); }

    // "core (1, 0)" or "DRAM bank 3".
    std::string name(Node node) const;

    void hand_in_trail(Core& core) const {
        if (!core.trail.empty()) observers.tell(&Observer::follows, core);
    }

    // After each of a processor's calls.
    void delay(Processor& processor) {
        if (shake) processor.time += shake->processor_delay(processor.number);
    }

    const noc::Chip chip;
    const bool wormhole;
    const uint32_t columns;
    const uint32_t cb_base;
    const uint32_t poison;  // the word that stands for what nothing wrote
    const Costs costs;
    const tensix::Costs compute_costs, no_costs;

    Memories memories;
    noc::Network network;
    Journal journal;
    Observers<Observer> observers;
    Observers<tensix::Observer> compute_observers;  // the same
    Scheduler scheduler;
    std::vector<Core> cores;
    tensix::Crew crew;  // it works on the cores, so it must end before them
    FirmwareMemory firmware_memory;
    std::optional<Shake> shake;
    // These three are as the launch says.
    bool keeps_step = false;
    Strays garbled;
    FreeWork free;
};

// Says what an L1 address is part of: "semaphore 2", "0x1b480 (CB 0 + 64)" or "0x80000".
std::string describe(const World& world, const Core& core, uint32_t address);
std::string describe(const World& world, Node node, uint32_t address);

}  // namespace xbench
