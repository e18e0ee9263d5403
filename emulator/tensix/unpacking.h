// What an unpacker's instruction does to values, as a job for the backlog.
#pragma once

#include "base/l1.h"
#include "tensix/contents.h"
#include "tensix/decoding.h"

namespace xbench::tensix {

struct Unpacking {
    static constexpr uint32_t kMostValues = Dst::kRows * kColumns;

    Decoding how;
    uint8_t unit, bank;
    bool to_dst, transposes, has_exponents;
    uint8_t forced_exponent;
    uint16_t count, in_l1;  // values. Those that are not in L1 are zeros
    uint16_t run;           // of values that lie together
    uint16_t rows;          // that Dst wraps round at, or else the source's first
    uint32_t stride;        // from run to run
    uint32_t start;         // for block formats the tile's, and then `first` counts the values to pass over
    uint32_t exponents, first;
    int32_t place;  // as row * 16 + column
    Range garbled;

    void operator()(Contents& contents) const;
};

}  // namespace xbench::tensix
