// Dst += SrcB x SrcA, bit for bit, as a job for the backlog.
#pragma once

#include <array>

#include "tensix/arithmetic.h"

namespace xbench::tensix {

// Instructions that follow one another on the same two banks. Together they share much of their work.
struct Products {
    struct Instruction {
        uint32_t a_row : 8, b_row : 8, phase : 2, dst_row : 14;
    };

    Precision precision;  // but for the phase
    uint8_t a_bank, b_bank;
    uint8_t rows;  // of Dst that each adds to: four or eight
    uint8_t count = 0;
    std::array<Instruction, 32> instructions{};

    void operator()(Contents& contents) const;
};

}  // namespace xbench::tensix
