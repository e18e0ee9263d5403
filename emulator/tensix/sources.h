// SrcA and SrcB. Each has two banks, which an unpacker fills and the matrix unit empties in turn.
#pragma once

#include <array>
#include <cstdint>

#include "base/bits.h"
#include "tensix/formats.h"

namespace xbench::tensix {

constexpr uint32_t kSourceRows = 64;
constexpr uint32_t kSrcA = 0, kSrcB = 1;

struct Bank {
    bool is_full = false;  // it is the matrix unit's
    bool is_taken = true;  // the unit whose it is has begun with it
    Cycle since = 0;       // when it last changed hands
    Format format{};       // Blackhole remembers what was unpacked
};

struct Source {
    std::array<Bank, 2> banks;
    uint8_t filling = 0, emptying = 0;

    Bank& for_unpacker() { return banks[filling]; }
    Bank& for_matrix() { return banks[emptying]; }
};

}  // namespace xbench::tensix
