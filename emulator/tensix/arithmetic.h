// The matrix unit's arithmetic, bit for bit.
#pragma once

#include <cstdint>

#include "tensix/contents.h"

namespace xbench::tensix {

// How one instruction takes its operands and keeps its results.
struct Precision {
    uint32_t masks[2];  // the bits of SrcA's values that count, and of SrcB's
    uint8_t phase;      // of fidelity: bit 0 takes the low bits of SrcA's mantissas, and bit 1 those of SrcB's
    bool wide, is_short, integers, keeps_denormals, wormhole;

    bool operator==(const Precision&) const = default;
};

struct Operands {
    uint8_t a_bank, a_row, b_bank, b_row;
    uint16_t dst_row;
    uint8_t broadcast;  // of an elementwise operation: bit 0 repeats SrcB's first column, and bit 1 its first row
};

enum class Elementwise : uint8_t { kAdd, kSubtract, kMultiply };

void elementwise(Contents& contents, const Operands& operands, const Precision& precision, Elementwise op,
                 bool accumulates);

// The largest in each column of SrcA, with its rows scaled by the exponents in a row of SrcB.
void pool_largest(Contents& contents, const Operands& operands, const Precision& precision);

}  // namespace xbench::tensix
