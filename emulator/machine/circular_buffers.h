// The CB traps.
#pragma once

#include "machine/world.h"

namespace xbench {

// Whether there is room for, or else data in, that many pages.
inline bool has_pages(const CircularBuffer& buffer, bool room, uint32_t pages) {
    return int64_t{pages} <= (room ? buffer.free() : buffer.filled());
}

// False if the CB in a0 is not declared on this core, and that check is off.
bool check_declared(const World& world, Processor& processor);

// Returns whether the trap is done.
bool cb_trap(World& world, Processor& processor, abi::Trap trap);

}  // namespace xbench
