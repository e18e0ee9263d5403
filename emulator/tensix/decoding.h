// How the unpackers turn the bytes of each format into values.
#pragma once

#include <cstdint>

#include "tensix/formats.h"

namespace xbench::tensix {

struct Decoding {
    Format in, out;
    bool is_unsigned;            // of 8-bit integers
    bool short_float8_exponent;  // four bits, and not five
    bool wormhole;
};

// For all but block formats. Values of 32 bits come out whole, and the others as a source register holds them.
// They lie in runs of `run`, which start `stride` bytes apart.
void decode(const Decoding& how, const uint8_t* bytes, uint32_t count, uint32_t run, uint32_t stride, uint32_t* values);

// `first` counts values from the start of both `bytes` and `exponents`. With a `stride` of 0 all share one exponent.
void decode_blocks(Format format, const uint8_t* bytes, const uint8_t* exponents, uint32_t stride, uint32_t first,
                   uint32_t count, uint32_t* values);

}  // namespace xbench::tensix
