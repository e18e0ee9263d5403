// Cycles, and fields of words.
#pragma once

#include <cstdint>
#include <cwchar>

namespace xbench {

using Cycle = uint64_t;

constexpr uint32_t bits(uint32_t word, uint32_t low, uint32_t count) { return word >> low & (~0u >> (32 - count)); }
constexpr bool bit(uint32_t word, uint32_t number) { return word >> number & 1; }

// The C library has this for each width of the host's vectors.
inline void fill_words(void* first, size_t count, uint32_t word) {
    static_assert(sizeof(wchar_t) == sizeof word);
    std::wmemset(static_cast<wchar_t*>(first), word, count);
}

}  // namespace xbench
