#include "tensix/vector/arithmetic.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace xbench::tensix::vector {
namespace {

using enum Opcode;

uint32_t with_bits(uint32_t x, uint32_t field, uint32_t bits) { return (x & ~field) | (bits & field); }
uint32_t absolute(uint32_t x) { return is_negative(x) ? -x : x; }

// A negative amount shifts right.
uint32_t shifted(uint32_t x, uint32_t amount, bool arithmetic) {
    const uint32_t places = absolute(amount) & 31;
    const uint32_t right = arithmetic ? static_cast<int32_t>(x) >> places : x >> places;
    return is_negative(amount) ? right : x << places;
}

// SFP_STOCH_RND rounds up if what it drops, as a fraction of 23 bits, reaches the threshold.
uint32_t narrowed_float(uint32_t x, uint32_t dropped_bits, uint32_t threshold) {
    const uint32_t dropped = x & ((1 << dropped_bits) - 1);
    const uint32_t rounded = x - dropped + (uint32_t{dropped << (23 - dropped_bits) >= threshold} << dropped_bits);
    return exponent_of(x) == 0 ? 0 : exponent_of(x) == 255 ? x & ~kMantissa : rounded;
}

uint32_t clamped(uint32_t x, uint32_t magnitude, uint32_t largest, bool keeps_sign) {
    return std::min(magnitude, largest) | (keeps_sign && magnitude ? x & kSign : 0);
}

uint32_t rounded_magnitude(uint32_t x, uint32_t threshold) {
    const int32_t exponent = std::min<int32_t>(exponent_of(x) - 127, 16);
    const uint32_t significand = (x & kMantissa) | kHiddenBit, places = std::max(exponent, 0);
    const uint32_t whole = exponent < 0 ? 0 : significand >> (23 - places);
    const uint32_t fraction = (exponent < 0 ? significand >> 1 : significand << places) & kMantissa;
    return exponent < -1 ? 0 : whole + (fraction >= threshold);
}

uint32_t descaled_magnitude(uint32_t x, uint32_t places, uint32_t threshold) {
    const uint64_t fixed_point = uint64_t{x & ~kSign} << 23 >> (places & 31);
    return (fixed_point >> 23) + ((fixed_point & kMantissa) >= threshold);
}

void round(const Instruction& instruction, const Lanes& random, Lanes& result) {
    const Lanes &b = instruction.b->lanes, &c = instruction.c->lanes;
    const uint32_t conversion = instruction.mode & 7;
    const bool keeps_sign = conversion & 1;
    // To nearest, stochastic, or towards zero.
    const uint32_t fixed = instruction.option == 0 ? kHiddenBit / 2 : instruction.option == 1 ? 0 : kMantissa;
    const uint32_t drawn = instruction.option == 1 ? kMantissa : 0;
    const auto threshold = [&](uint32_t i) { return fixed | (random[i] & drawn); };
    const uint32_t largest = (conversion < 6 ? 0xFF : 0xFFFF) >> keeps_sign;
    if (conversion < 2) {
        const uint32_t dropped_bits = conversion ? 16 : 13;
        return set_lanes(result, [&](uint32_t i) { return narrowed_float(c[i], dropped_bits, threshold(i)); });
    }
    if (conversion == 4 || conversion == 5) {
        return set_lanes(result, [&](uint32_t i) {
            const uint32_t places = instruction.mode & 8 ? instruction.immediate : b[i];
            return clamped(c[i], descaled_magnitude(c[i], places, threshold(i)), largest, keeps_sign);
        });
    }
    set_lanes(result,
              [&](uint32_t i) { return clamped(c[i], rounded_magnitude(c[i], threshold(i)), largest, keeps_sign); });
}

uint32_t to_float(uint32_t x) {
    return (x & kSign) | std::bit_cast<uint32_t>(static_cast<float>(static_cast<int32_t>(x & ~kSign)));
}

uint32_t to_float_stochastically(uint32_t x, uint32_t random) {
    const uint32_t magnitude = x & ~kSign, zeros = std::countl_zero(magnitude | 1), normal = magnitude << zeros;
    const uint32_t cut = ((157 - zeros) << 23) + (normal >> 8);
    return (x & kSign) | (magnitude ? cut + ((normal & 0xFE) > (random >> 9 & 0xFE)) : 0);
}

// The chip's table holds the reciprocals of the middles of 128 intervals.
uint32_t rough_reciprocal(uint32_t x) {
    const uint32_t mantissa =
        static_cast<int32_t>(65536.0f / static_cast<int32_t>(257 + (x >> 15 & 0xFE)) + 0.5f) - 128;
    const uint32_t exponent = exponent_of(x);
    return exponent == 0 ? kExponent : exponent < 253 ? (253 - exponent) << 23 | mantissa << 16 : 0;
}

// The table for exp holds the top halves of the results for the top halves of arguments from 1/64 to 2.
uint32_t rough_exponential(uint32_t x) {
    constexpr uint32_t kTop = 0xFFFF'0000, kSmallest = 0x3C80'0000, kTwo = 0x4000'0000;
    const uint32_t size = x & ~kSign;
    if (size < kHiddenBit) return kOne;
    const uint32_t exact = std::bit_cast<uint32_t>(std::exp(std::bit_cast<float>(size & kTop)));
    return with_bits(x, kTop, size < kSmallest ? kOne + 0x1'0000 : size < kTwo ? exact : kTwo + kHiddenBit);
}

uint32_t from_table8(uint32_t x) {
    return (x & 0xFF) == 0xFF ? 0 : (x & 0x80) << 24 | (127 - (x >> 4 & 7)) << 23 | (x & 15) << 19;
}

uint32_t from_table16(uint32_t x) {
    const uint32_t exponent = x >> 10 & 31;
    return (x & 0x8000) << 16 | (exponent == 31 ? 0 : 112 + exponent) << 23 | (x & 0x3FF) << 13;
}

}  // namespace

XBENCH_VECTORISED void look_up(const Instruction& instruction, const RegisterFile& registers, bool wormhole,
                               Lanes& result) {
    const uint32_t mode = instruction.mode;
    const Lanes x = registers[3].lanes;
    Lanes slopes, sizes, intercepts, first, second;
    set_lanes(sizes, [&](uint32_t i) { return x[i] & ~kSign; });
    const auto of_piece = [&](uint32_t i, uint32_t low, uint32_t middle, uint32_t high) {
        return sizes[i] < kOne ? low : sizes[i] < kOne + kHiddenBit ? middle : high;
    };
    const auto entry = [&](const Register* table, uint32_t i) {
        return of_piece(i, table[0].lanes[i], table[1].lanes[i], table[2].lanes[i]);
    };
    set_lanes(first, [&](uint32_t i) { return entry(&registers[0], i); });
    set_lanes(second, [&](uint32_t i) { return entry(&registers[4], i); });
    if (instruction.opcode == SFPLUT) {
        set_lanes(slopes, [&](uint32_t i) { return from_table8(first[i] >> 8); });
        set_lanes(intercepts, [&](uint32_t i) { return from_table8(first[i]); });
    } else if (!(mode & 2)) {
        slopes = first, intercepts = second;
    } else if (mode & 8) {
        set_lanes(slopes, [&](uint32_t i) { return from_table16(first[i] >> 16); });
        set_lanes(intercepts, [&](uint32_t i) { return from_table16(first[i]); });
    } else {
        const auto bits = [](float value) { return std::bit_cast<uint32_t>(value); };
        const uint32_t last = bits(mode & 1 ? 4.0f : 3.0f);
        const auto half = [&](uint32_t i) { return sizes[i] < of_piece(i, bits(0.5f), bits(1.5f), last) ? 0 : 16; };
        set_lanes(slopes, [&](uint32_t i) { return from_table16(first[i] >> half(i)); });
        set_lanes(intercepts, [&](uint32_t i) { return from_table16(second[i] >> half(i)); });
    }
    multiply_add(slopes, 0, sizes, intercepts, 0, wormhole, result);
    if (mode & 4) set_lanes(result, [&](uint32_t i) { return with_bits(result[i], kSign, x[i]); });
}

XBENCH_VECTORISED void evaluate(const Instruction& instruction, const Lanes& random, Lanes& result) {
    const Lanes &a = instruction.a->lanes, &b = instruction.b->lanes, &c = instruction.c->lanes;
    const uint32_t mode = instruction.mode, immediate = instruction.immediate;
#define LANES(...) return set_lanes(result, [&](uint32_t i) -> uint32_t { return __VA_ARGS__; })
    switch (instruction.opcode) {
        case SFPLOADI:
            if (mode == 8) LANES(with_bits(b[i], 0xFFFF'0000, immediate << 16));
            if (mode == 10) LANES(with_bits(b[i], 0xFFFF, immediate));
            if (mode == 1) return result.fill((immediate & 0x8000) << 16 | ((immediate & 0x7FFF) + (112 << 10)) << 13);
            return result.fill(mode == 0 ? immediate << 16 : mode == 2 ? immediate : static_cast<int16_t>(immediate));
        case SFPMOV:
            LANES(c[i] ^ mode << 31);
        case SFPDIVP2:
            if (mode == 0) LANES(with_bits(c[i], kExponent, immediate << 23));
            LANES(with_bits(c[i], kExponent, c[i] + (exponent_of(c[i]) == 255 ? 0 : immediate << 23)));
        case SFPEXEXP:
            LANES(exponent_of(c[i]) - (mode & 1 ? 0 : 127));
        case SFPEXMAN:
            LANES((c[i] & kMantissa) | (mode ? 0 : kHiddenBit));
        case SFPSETEXP:
            if (mode & 1) LANES(with_bits(c[i], kExponent, immediate << 23));
            LANES(with_bits(c[i], kExponent, b[i] << (mode & 2 ? 0 : 23)));
        case SFPSETMAN:
            if (mode) LANES(with_bits(c[i], kMantissa, immediate << 11));
            LANES(with_bits(c[i], kMantissa, b[i]));
        case SFPSETSGN:
            if (mode) LANES(with_bits(c[i], kSign, immediate << 31));
            LANES(with_bits(c[i], kSign, b[i]));
        case SFPIADD:
            if (mode & 1) LANES(c[i] + immediate);
            if (mode & 2) LANES(c[i] - b[i]);
            LANES(c[i] + b[i]);
        case SFPSHFT:
            if (mode & 4) LANES(shifted(c[i], immediate, mode & 2));
            if (mode & 1) LANES(shifted(b[i], immediate, mode & 2));
            LANES(shifted(b[i], c[i], mode & 2));
        case SFPSHFT2:
            if (mode == 6) LANES(shifted(b[i], immediate, false));
            LANES(shifted(b[i], c[i], false));
        case SFPABS:
            if (mode) LANES(c[i] > (kSign | kExponent) ? c[i] : c[i] & ~kSign);
            LANES(absolute(c[i]));
        case SFPAND:
            LANES(b[i] & c[i]);
        case SFPOR:
            LANES(b[i] | c[i]);
        case SFPXOR:
            LANES(b[i] ^ c[i]);
        case SFPNOT:
            LANES(~c[i]);
        case SFPLZ:
            LANES(std::countl_zero(mode & 4 ? c[i] & ~kSign : c[i]));
        case SFPGT:
            LANES(-uint32_t{rank(b[i]) > rank(c[i])});
        case SFPLE:
            LANES(-uint32_t{rank(b[i]) <= rank(c[i])});
        case SFPMUL24:
            if (mode & 1) LANES(uint64_t{a[i] & kMantissa} * (b[i] & kMantissa) >> 23);
            LANES(a[i] * b[i] & kMantissa);
        case SFPCAST:
            if (mode == 0) LANES(to_float(c[i]));
            if (mode == 1) LANES(to_float_stochastically(c[i], random[i]));
            LANES(absolute(c[i]) | (mode == 3 ? c[i] & kSign : 0));
        case SFP_STOCH_RND:
            return round(instruction, random, result);
        case SFPARECIP:
            if (mode == 0) LANES((c[i] & kSign) | rough_reciprocal(c[i]));
            if (mode == 1) LANES(is_negative(b[i]) ? rough_reciprocal(c[i]) : c[i]);
            LANES((c[i] & kSign) | rough_exponential(c[i]));
        default:
            return;
    }
#undef LANES
}

XBENCH_VECTORISED void fill(uint32_t bits, Lanes& result) { result.fill(bits); }

XBENCH_VECTORISED void blend(Mask mask, const Lanes& chosen, const Lanes& rest, Lanes& result) {
    set_lanes(result, [&](uint32_t i) { return with_bits(rest[i], -(mask >> i & 1), chosen[i]); });
}

XBENCH_VECTORISED Mask negative_lanes(const Lanes& lanes) {
    return lanes_where([&](uint32_t i) { return is_negative(lanes[i]); });
}

XBENCH_VECTORISED Mask equal_lanes(const Lanes& left, const Lanes& right) {
    return lanes_where([&](uint32_t i) { return left[i] == right[i]; });
}

XBENCH_VECTORISED Mask lanes_naming(const Lanes& indices, uint32_t index) {
    return lanes_where([&](uint32_t i) { return (indices[i] & 15) == index; });
}

XBENCH_VECTORISED Mask lesser_lanes(const Lanes& left, const Lanes& right) {
    return lanes_where([&](uint32_t i) { return rank(left[i]) < rank(right[i]); });
}

}  // namespace xbench::tensix::vector
