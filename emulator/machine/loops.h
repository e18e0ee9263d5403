// Proves that a processor is in a loop that only another can end, by running ahead on a copy of its state.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "machine/world.h"

namespace xbench {

struct EndlessLoop {
    // A word that the loop reads.
    struct Poll {
        Node node;
        uint32_t address;
        const char* relation = nullptr;  // with `operand`, what would send the loop another way: "equal" 3
        uint32_t operand = 0;
    };

    uint32_t pc;  // of the instruction that looks, if any does
    std::vector<Poll> polls;
    std::vector<uint32_t> changed;  // words of its own L1
    std::optional<uint32_t> polled_cb;
    bool polls_barrier = false;
    bool reads = false;  // over the NoC
    bool idle = true;    // its turns are all alike and do nothing, so they need not be run
};

// Call this before each look that a polling loop takes. True if the processor now sleeps until something changes.
bool sleeps_in_loop(World& world, Processor& processor);

// For a processor anywhere. Also finds long loops, and those that count their turns or read over the NoC.
std::optional<EndlessLoop> find_endless_loop(World& world, const Processor& processor);

// Whether each processor that still runs is in an endless loop, and none of those loops can end another's wait.
// The caller has made sure that the network holds nothing but reads.
bool all_loop_for_ever(World& world, std::span<Processor* const> processors);

}  // namespace xbench
