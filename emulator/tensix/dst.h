// Dst, the tile registers: 1024 rows of 16-bit values, or half as many of 32-bit ones.
//
// Rows go by the numbers that instructions give. Blackhole can shuffle those, but does so for all units alike.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "tensix/formats.h"

namespace xbench::tensix {

class Dst {
public:
    static constexpr uint32_t kRows = 1024, kTileRows = 64;

    // Where the top halves of a row of 32-bit values are. The bottom halves lie eight rows on.
    static constexpr uint32_t wide_row(uint32_t row) { return (row & 0x1F8) << 1 | (row & 0x207); }

    // Values are as Dst keeps them, and a row that is not defined gives `undefined`.
    void read(uint32_t row, bool wide, uint32_t* __restrict values, uint32_t undefined = 0) const {
        const uint32_t at = place(row, wide);
        if (!defined_[at]) return void(std::fill_n(values, kColumns, undefined));
        if (wide)
            for (uint32_t i = 0; i < kColumns; ++i) values[i] = rows_[at][i] << 16 | rows_[at + kLowHalves][i];
        else
            for (uint32_t i = 0; i < kColumns; ++i) values[i] = rows_[at][i];
    }

    void write(uint32_t row, bool wide, const uint32_t* __restrict values) {
        const uint32_t at = place(row, wide);
        defined_[at] = true;
        if (!wide) return void(std::copy_n(values, kColumns, rows_[at]));
        for (uint32_t i = 0; i < kColumns; ++i) rows_[at][i] = values[i] >> 16;
        for (uint32_t i = 0; i < kColumns; ++i) rows_[at + kLowHalves][i] = values[i];
    }

    // These rows are numbered as 16-bit ones.
    void set_defined(uint32_t first, uint32_t count, bool defined) { std::fill_n(&defined_[first], count, defined); }

    // A debug switch that older tt-metal uses: 16-bit accesses go to the top halves of 32-bit values.
    bool narrow_is_top_half = false;

private:
    static constexpr uint32_t kLowHalves = 8;

    uint32_t place(uint32_t row, bool wide) const { return wide || narrow_is_top_half ? wide_row(row) : row % kRows; }

    alignas(64) uint16_t rows_[kRows][kColumns]{};
    std::array<bool, kRows> defined_{};
};

}  // namespace xbench::tensix
