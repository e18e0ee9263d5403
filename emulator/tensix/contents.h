// The values in a core's source registers and tile registers. Only the jobs of its backlog work on them.
#pragma once

#include <array>
#include <cstdint>

#include "base/bits.h"
#include "tensix/dst.h"
#include "tensix/sources.h"

namespace xbench::tensix {

class BankValues {
public:
    static constexpr uint32_t kBlockRows = 8;

    // The values as the multipliers take them, since a matmul uses each many times. A row has its even columns first.
    struct Factors {
        alignas(64) float parts[2][kSourceRows][kColumns];  // the high and the low bits of the mantissa
        // SrcA's lie side by side in the first half of a row. SrcB has each in both halves of a word.
        alignas(64) uint32_t exponents[kSourceRows][kColumns];
        std::array<int16_t, kSourceRows / kBlockRows> least, most;  // of the exponents that are not zero
    };

    const uint32_t* row(uint32_t number) const { return rows_[number % kSourceRows]; }
    uint32_t* row_to_change(uint32_t number) {
        factored = {};
        return rows_[number % kSourceRows];
    }
    void fill(uint32_t value) { fill_words(row_to_change(0), kSourceRows * kColumns, value); }

    std::array<uint8_t, 2> factored{};  // for each part, a bit for each block of rows for which `factors` hold
    uint32_t factored_with = 0;         // this mask
    Factors factors;

private:
    alignas(64) uint32_t rows_[kSourceRows][kColumns];
};

struct Contents {
    uint8_t* l1;
    Dst dst;
    BankValues banks[2][2];  // by source
};

}  // namespace xbench::tensix
