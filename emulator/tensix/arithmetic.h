// The matrix unit's arithmetic, bit for bit.
#pragma once

#include <cstdint>

#include "tensix/dst.h"
#include "tensix/sources.h"

namespace xbench::tensix {

// How one instruction takes its operands and keeps its results.
struct Precision {
    uint32_t masks[2];  // the bits of SrcA's values that count, and of SrcB's
    uint32_t phase;     // of fidelity: bit 0 takes the low bits of SrcA's mantissas, and bit 1 those of SrcB's
    bool wide, is_short, integers, keeps_denormals, wormhole;
};

// The first row of each.
struct Operands {
    Bank& a;
    uint32_t a_row;
    Bank& b;
    uint32_t b_row;
    Dst& dst;
    uint32_t dst_row;
};

enum class Elementwise { kAdd, kSubtract, kMultiply };

// On eight rows. Bit 0 of `broadcast` repeats SrcB's first column, and bit 1 its first row.
void elementwise(Elementwise op, const Operands& operands, Precision precision, uint32_t broadcast, bool accumulates);

// Dst += SrcB x SrcA, for four or eight rows.
void multiply(const Operands& operands, Precision precision, uint32_t rows);

// The largest in each column of SrcA, with its rows scaled by the exponents in a row of SrcB.
void pool_largest(const Operands& operands, Precision precision);

}  // namespace xbench::tensix
