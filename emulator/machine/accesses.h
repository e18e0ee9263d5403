// The loads and stores that the interpreter leaves to us: polls, guarded lines and mistakes.
//
// Like every handler, these return whether the instruction is done. If not, the processor will try it again.
#pragma once

#include <cstdint>
#include <string>

#include "machine/world.h"

namespace xbench {

bool load(World& world, riscv::Bus& bus, Processor& processor);
bool store(World& world, riscv::Bus& bus, Processor& processor);

// Whether the address is in the part of the stack that has grown out of the processor's RAM.
bool is_below_stack(const Processor& processor, uint32_t address);

// As much as can be loaded of the string at `address`.
std::string read_text(const Processor& processor, uint32_t address);

}  // namespace xbench
