// Dst, the tile registers: 1024 rows of 16-bit values, or half as many of 32-bit ones.
//
// Rows go by the numbers that instructions give. Blackhole can shuffle those, but does so for all units alike.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#include "tensix/formats.h"
#include "tensix/row.h"

namespace xbench::tensix {

class Dst {
public:
    static constexpr uint32_t kRows = 1024, kTileRows = 64;

    // Where the top halves of a row of 32-bit values are. The bottom halves lie eight rows on.
    static constexpr uint32_t wide_row(uint32_t row) { return (row & 0x1F8) << 1 | (row & 0x207); }

    uint32_t place(uint32_t row, bool wide) const { return wide || narrow_is_top_half ? wide_row(row) : row % kRows; }

    // Values are as Dst keeps them, and a row that is not defined gives `undefined`.
    void read(uint32_t row, bool wide, uint32_t* __restrict values, uint32_t undefined = 0) const {
        const uint32_t at = place(row, wide);
        for (uint32_t first = 0; first < kColumns; first += kColumns / 2) {
            const auto half_of = [&](uint32_t number) { return widened(rows_[number] + first); };
            store(values + first, !defined_[at] ? UnsignedWords{} + undefined
                                  : wide        ? half_of(at) << 16 | half_of(at + kLowHalves)
                                                : half_of(at));
        }
    }

    void write(uint32_t row, bool wide, const uint32_t* values) {
        write(row, wide, loaded<UnsignedWords>(values), loaded<UnsignedWords>(values + kColumns / 2));
    }
    void write(uint32_t row, bool wide, UnsignedWords left, UnsignedWords right) {
        const uint32_t at = place(row, wide);
        defined_[at] = true;
        store(rows_[wide ? at + kLowHalves : at], narrowed(left, right));
        if (wide) store(rows_[at], narrowed(left >> 16, right >> 16));
    }

    // For 16-bit values, which it leaves as they are kept.
    const uint16_t* narrow(uint32_t row) const {
        return defined_[place(row, false)] ? rows_[place(row, false)] : kZeros;
    }
    uint16_t* narrow_to_replace(uint32_t row) {
        defined_[place(row, false)] = true;
        return rows_[place(row, false)];
    }

    void reset() {
        std::memset(rows_, 0, sizeof rows_);
        defined_.fill(false);
        narrow_is_top_half = false;
    }

    // These rows are numbered as 16-bit ones.
    void set_defined(uint32_t first, uint32_t count, bool defined) { std::fill_n(&defined_[first], count, defined); }

    // A debug switch that older tt-metal uses: 16-bit accesses go to the top halves of 32-bit values.
    bool narrow_is_top_half = false;

private:
    static constexpr uint32_t kLowHalves = 8;
    static constexpr uint16_t kZeros[kColumns] = {};

    alignas(64) uint16_t rows_[kRows][kColumns];
    std::array<bool, kRows> defined_;
};

}  // namespace xbench::tensix
