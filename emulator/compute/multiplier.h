// How the matrix unit's multipliers see their operands, and how it adds up their products.
#pragma once

#include <algorithm>

#include "compute/tile.h"

namespace xbench::compute {

// The chip treats the top exponent as an ordinary one, so zero times infinity or NaN is zero. Working on halved
// operands gives the same here.
inline float halved(float value) {
    constexpr int32_t kOneBinade = 1 << kFloatPlaces;
    const uint32_t bits = bits_of(value);
    return from_bits(static_cast<int32_t>(bits & kExponentBits) > kOneBinade ? bits - kOneBinade : 0);
}

inline float binade_of(float value) { return from_bits(bits_of(value) & kExponentBits); }

// One fidelity phase multiplies the high or the low mantissa bits of SrcA by the high or the low bits of SrcB.
struct Split {
    uint32_t high_places;
    uint32_t all_places;
    uint32_t phase_bit;  // set in the phases that take the low bits

    // The low bits are moved up to where the high ones were.
    constexpr float shift(uint32_t phase) const { return phase & phase_bit ? 2 << high_places : 1; }

    float part(float value, uint32_t phase) const {
        const float high = truncated(halved(value), high_places);
        return phase & phase_bit ? (truncated(halved(value), all_places) - high) * shift(phase) : high;
    }
};
constexpr Split kSrcA{4, 9, 1};
constexpr Split kSrcB{6, 10, 2};

// Undoes the halving and the shifts of both operands.
constexpr float product_scale(uint32_t phase) { return 4 / kSrcA.shift(phase) / kSrcB.shift(phase); }

// Products are added in groups, each rounded to ten binary places of the group's largest binade. The host's own
// rounding does that if the sum starts from that binade times kAnchor, which is taken off afterwards.
constexpr uint32_t kGroup = 8;
constexpr float kAnchor = 1.5f * (1 << (kFloatPlaces - kTf32Places));
constexpr float kLargestAnchored = 0x1p103f;  // the scaled anchor plus the largest bfloat16 is still finite
// Times this, a product that was a tie rounds away from zero and no other rounds differently. So results do not depend
// on whether the host fuses multiply and add.
constexpr float kTieBreaker = 1 + 0x1p-14f;

template <size_t kBytes>
struct WordsOf {
    typedef uint32_t Type __attribute__((vector_size(kBytes)));
};
template <>
struct WordsOf<sizeof(float)> {
    using Type = uint32_t;
};

// Adds two groups' sums into a tile register. `anchor` is the larger of theirs. Floats may be a float or a vector.
template <typename Floats>
[[gnu::always_inline]] inline void accumulate(Floats& total, const Floats& first, const Floats& second,
                                              const Floats& anchor, bool wide) {
    if (wide) {
        total += first + second;
        return;
    }
    using Words = typename WordsOf<sizeof(Floats)>::Type;
    // For a 16-bit register all three are rounded again, to the largest binade. The groups' ties go upwards.
    const Floats binade = __builtin_bit_cast(Floats, __builtin_bit_cast(Words, total) & kExponentBits);
    const Floats own = (binade < kLargestAnchored ? binade : Floats{} + kLargestAnchored) * kAnchor;
    const Floats shared = own > anchor ? own : anchor;
    // The nudge is a factor, because adding a share of minus infinity's size to it would give NaN.
    constexpr uint32_t kNudge = std::bit_cast<uint32_t>(0x1p-17f);
    Floats sum = shared + total * kTieBreaker;
    sum += first * (1 + __builtin_bit_cast(Floats, (__builtin_bit_cast(Words, first) & kSignBit) | kNudge));
    sum += second * (1 + __builtin_bit_cast(Floats, (__builtin_bit_cast(Words, second) & kSignBit) | kNudge));
    sum -= shared;
    total = __builtin_bit_cast(Floats, (__builtin_bit_cast(Words, sum) + 0x8000) & places_mask(kBfloat16Places));
}

// The host makes NaN of two sums that overflowed in opposite directions, but the matrix unit has none.
inline float without_nan(float total) { return total == total ? total : from_bits(kExponentBits); }

inline float anchor_for(float binade) { return std::min(binade, kLargestAnchored) * kAnchor; }

}  // namespace xbench::compute
