// How the packers turn the values in Dst into the bytes of each format.
#pragma once

#include <cstdint>
#include <span>

#include "tensix/formats.h"

namespace xbench::tensix {

struct Encoding {
    Format between, out;  // values are rounded to the first as they leave Dst, and cut to the second as they enter L1
    bool wide, raw, rounds_to_tf32, is_unsigned, short_float8_exponent;
    bool accumulates;
    uint8_t relu;
    uint16_t relu_threshold;

    bool operator==(const Encoding&) const = default;

    // Throws unless the packers can do this.
    void check() const;
    bool has_integers() const { return is_among<Format::kInt32, Format::kInt16, Format::kInt8>(between); }
    // A five-bit exponent can only come from 16-bit values, or else be made as they enter L1.
    bool is_short_between() const { return has_short_exponent(between) && !wide; }
    uint32_t minus_infinity() const { return is_short_between() ? 0x8FFF'E000 : kSign | kExponent; }
};

// From the bits that Dst keeps.
void convert_early(const Encoding& how, std::span<uint32_t> values);

// Applies the ReLU, and writes the bytes. Block formats take whole rows, and write an exponent for each.
void convert_late(const Encoding& how, std::span<uint32_t> values, uint8_t* bytes, uint8_t* exponents);

}  // namespace xbench::tensix
