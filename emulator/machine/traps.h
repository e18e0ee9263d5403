// What the kernel API's calls do.
#pragma once

#include "machine/transfers.h"
#include "machine/world.h"

namespace xbench {

// Returns whether the trap at the processor's pc is done. If not, the processor will try it again.
bool trap(World& world, Transfers& transfers, Processor& processor);

constexpr bool semaphore_reached(abi::Trap wait, uint32_t value, uint32_t wanted) {
    return wait == abi::Trap::kSemaphoreWait ? value == wanted : value >= wanted;
}

// The result of one of the look-up traps, without its check.
uint32_t look_up(const Processor& processor, abi::Trap trap, uint32_t a0);

}  // namespace xbench
