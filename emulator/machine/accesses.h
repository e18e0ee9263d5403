// The loads and stores that the interpreter leaves to us: polls, guarded lines, registers and mistakes.
//
// Like every handler, these return whether the instruction is done. If not, the processor will try it again.
#pragma once

#include <cstdint>
#include <string>

#include "machine/world.h"

namespace xbench {

bool load(World& world, Processor& processor);
bool store(World& world, Processor& processor);

// An access below the stack always leaves the interpreter, so this need not be asked at other instructions.
void check_stack(const World& world, const Processor& processor);

// Call this before each look that a polling loop takes. True if the processor now sleeps until something changes.
bool sleeps_in_loop(World& world, Processor& processor);

// Null if the processor cannot load from there.
const uint8_t* readable(const Processor& processor, uint32_t address, uint32_t bytes);

// As much as can be loaded of the string at `address`.
std::string read_text(const Processor& processor, uint32_t address);

constexpr bool is_clock(uint32_t address) { return address >= abi::kClockLow && address <= abi::kClockHighLatched; }

}  // namespace xbench
