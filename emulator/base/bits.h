// Cycles, and fields of words.
#pragma once

#include <cstdint>

namespace xbench {

using Cycle = uint64_t;

constexpr uint32_t bits(uint32_t word, uint32_t low, uint32_t count) { return word >> low & (~0u >> (32 - count)); }
constexpr bool bit(uint32_t word, uint32_t number) { return word >> number & 1; }

}  // namespace xbench
