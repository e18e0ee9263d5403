// What a packer's instruction does to values, as a job for the backlog.
#pragma once

#include <array>

#include "base/l1.h"
#include "tensix/contents.h"
#include "tensix/encoding.h"

namespace xbench::tensix {

// The values that an instruction takes out of Dst.
struct Runs {
    uint32_t row;
    uint16_t count;
    uint8_t column;
    // Without these the values go on from row to row. With them, each takes the same columns of a row of its own.
    uint8_t interfaces = 0, row_step = 0;

    // Calls `take(row, column, count)` for each run of values that lie side by side.
    template <typename Take>
    void for_each(Take take) const {
        for (uint32_t n = 0; count && interfaces >> n; ++n)
            if (bit(interfaces, n)) take(row + n * row_step, column, count);
        for (uint32_t left = interfaces ? 0 : count, next = row, from = column; left; ++next, from = 0) {
            take(next, from, std::min(left, kColumns - from));
            left -= std::min(left, kColumns - from);
        }
    }
};

// Which columns a packer keeps. That goes by how far it has got in a tile.
struct Edges {
    struct Place {
        uint32_t row = 0, column = 0;
    };

    std::array<uint16_t, 4> masks;
    uint32_t row_set;
    uint16_t plane_rows;
    bool counts_columns, to_infinity;

    // Gives the mask for a run, and moves past that.
    uint32_t pass(Place& place, uint32_t count) const {
        const uint32_t mask = masks[bits(row_set, place.row % 16 * 2, 2)];
        if ((place.column += counts_columns ? count : kColumns) < kColumns) return mask;
        place.column -= kColumns;
        if (++place.row == plane_rows) place.row = 0;
        return mask;
    }
};

struct Packing {
    static constexpr uint32_t kMostValues = Dst::kRows * kColumns;

    Encoding how;
    Runs runs;
    bool is_of_zeros, is_masked;
    Range data, exponents;
    Edges edges;
    Edges::Place place;

    // A tile takes many instructions, and is best converted whole.
    bool absorb(const Packing& next) {
        const auto is_plain = [](const Packing& it) {
            return !(it.is_of_zeros | it.is_masked | it.runs.interfaces | it.runs.column | it.runs.count % kColumns);
        };
        if (!is_plain(*this) || !is_plain(next) || runs.count + next.runs.count > Dst::kTileRows * kColumns ||
            next.runs.row != runs.row + runs.count / kColumns || next.data.start != data.end ||
            next.exponents.start != exponents.end || next.how != how)
            return false;
        runs.count += next.runs.count;
        data.end = next.data.end, exponents.end = next.exponents.end;
        return true;
    }

    void operator()(Contents& contents) const;
};

}  // namespace xbench::tensix
