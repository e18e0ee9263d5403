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
    static constexpr uint32_t kBlockRows = 8;

    // Its values as the multipliers take them, since a matmul uses each many times.
    struct Factors {
        alignas(64) float parts[2][kSourceRows][kColumns];  // the high and the low bits of the mantissa
        alignas(64) int32_t exponents[kSourceRows][kColumns];
        std::array<int32_t, kSourceRows / kBlockRows> least, most;  // of the exponents that are not zero
    };

    const uint32_t* row(uint32_t number) const { return rows_[number % kSourceRows]; }
    uint32_t* row_to_change(uint32_t number) {
        factored = 0;
        return rows_[number % kSourceRows];
    }

    bool is_full = false;    // it is the matrix unit's
    bool is_taken = true;    // the unit whose it is has begun with it
    Cycle since = 0;         // when it last changed hands
    Format format{};         // Blackhole remembers what was unpacked
    uint8_t factored = 0;    // a bit for each block of rows for which `factors` hold
    uint32_t factored_with;  // this mask
    Factors factors;

private:
    alignas(64) uint32_t rows_[kSourceRows][kColumns]{};
};

struct Source {
    std::array<Bank, 2> banks;
    uint8_t filling = 0, emptying = 0;

    Bank& for_unpacker() { return banks[filling]; }
    Bank& for_matrix() { return banks[emptying]; }
};

}  // namespace xbench::tensix
