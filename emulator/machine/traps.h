// What the traps do.
#pragma once

#include "machine/world.h"
#include "riscv/looks.h"

namespace xbench {

// Returns whether the trap at the processor's pc is done. If not, the processor will try it again.
bool trap(World& world, Processor& processor);

inline riscv::Wanted wanted_by(abi::Trap wait, uint32_t value) {
    return wait == abi::Trap::kSemaphoreWait ? riscv::Wanted::equal(value) : riscv::Wanted::at_least(value);
}

}  // namespace xbench
