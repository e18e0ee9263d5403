// How the matrix unit's multipliers see their operands.
#pragma once

#include "compute/tile.h"

namespace xbench::compute {

// The chip treats the top exponent as an ordinary one, so zero times infinity or NaN is zero. Working on halved
// operands gives the same here.
inline float halved(float value) {
    constexpr int32_t kOneBinade = 1 << kFloatPlaces;
    const uint32_t bits = bits_of(value);
    return from_bits(static_cast<int32_t>(bits & kExponentBits) > kOneBinade ? bits - kOneBinade : 0);
}

// One fidelity phase multiplies the high or the low mantissa bits of SrcA by the high or the low bits of SrcB.
// Every such product is exact in float32, so results do not depend on whether the host fuses multiply and add.
struct Split {
    uint32_t high_places;
    uint32_t all_places;
    uint32_t phase_bit;  // set in the phases that take the low bits

    float part(float value, uint32_t phase) const {
        const float high = truncated(halved(value), high_places);
        return phase & phase_bit ? truncated(halved(value), all_places) - high : high;
    }
};
constexpr Split kSrcA{4, 9, 1};
constexpr Split kSrcB{6, 10, 2};

// Undoes the halving of both operands.
constexpr float kProductScale = 4;

inline float accumulated(float sum, float term, bool wide) {
    return wide ? sum + term : rounded(sum + term, kBfloat16Places);
}

}  // namespace xbench::compute
