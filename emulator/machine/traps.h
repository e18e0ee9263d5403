// What the kernel API's calls do.
#pragma once

#include "machine/transfers.h"
#include "machine/world.h"
#include "riscv/looks.h"

namespace xbench {

// Returns whether the trap at the processor's pc is done. If not, the processor will try it again.
bool trap(World& world, Transfers& transfers, Processor& processor);

inline riscv::Wanted wanted_by(abi::Trap wait, uint32_t value) {
    return wait == abi::Trap::kSemaphoreWait ? riscv::Wanted::equal(value) : riscv::Wanted::at_least(value);
}

// The result of one of the look-up traps, without its check.
uint32_t look_up(const Processor& processor, abi::Trap trap, uint32_t a0);

}  // namespace xbench
