// How the matrix unit adds its terms to a value in Dst. It is written without branches, to run on a host's vectors.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>

#include "tensix/formats.h"
#include "tensix/row.h"

namespace xbench::tensix {

// `sum` has ten binary places.
struct Term {
    int32_t sum, exponent;
};

enum class Total { kFloat32, kFloat16 };

// Ties go upwards.
constexpr int32_t shifted_to_nearest(int32_t value, int32_t places) {
    places = std::min(places, 30);
    return (value + (1 << places >> 1)) >> places;
}

constexpr int32_t with_sign(int32_t size, uint32_t of) {
    const int32_t all = static_cast<int32_t>(of) >> 31;
    return (size ^ all) - all;
}

// The three are rounded to the largest exponent, summed, and rounded again. The top exponent is an ordinary one.
template <Total kTotal>
constexpr uint32_t add_terms(uint32_t old, Term first, Term second, bool wormhole) {
    constexpr int32_t kExtra = kFloatPlaces - kTf32Places;
    constexpr int32_t kPlaces = kTotal == Total::kFloat32 ? kFloatPlaces : kTf32Places;
    const auto to_width = [](int32_t value) {
        return kTotal == Total::kFloat32 ? value : (value + (1 << kExtra >> 1)) & -(1 << kExtra);
    };

    const int32_t old_exponent = exponent_of(old), top = std::max({first.exponent, second.exponent, old_exponent});
    const int32_t old_size = old_exponent ? (old & kMantissa) | kHiddenBit : 0;
    const int32_t sum = with_sign(to_width(shifted_to_nearest(old_size, top - old_exponent)), old) +
                        to_width(shifted_to_nearest(first.sum * (1 << kExtra), top - first.exponent)) +
                        to_width(shifted_to_nearest(second.sum * (1 << kExtra), top - second.exponent));

    // A float's exponent gives the leading bit, once the next one cannot round it up.
    const int32_t size = std::abs(sum);
    const int32_t leading = exponent_of(std::bit_cast<uint32_t>(static_cast<float>((size & ~(size >> 1)) | 1))) - 127;
    const uint32_t rounded =
        ((static_cast<uint32_t>(size) << (30 - leading)) + (1 << (29 - kPlaces))) >> (30 - kPlaces);
    // Wormhole miscounts the leading bits of -1.
    const int32_t slip = kTotal == Total::kFloat32 && wormhole && sum == -1 ? 27 : 0;
    const int32_t exponent = top + leading - kFloatPlaces + (rounded >> (kPlaces + 1)) + slip;

    constexpr int32_t kTooLarge = kTotal == Total::kFloat16 ? 32 : 255;
    constexpr uint32_t kLargest = kTotal == Total::kFloat16 ? 0x0FFF'E000 : kExponent;
    const uint32_t finite = exponent << kFloatPlaces | (rounded << (kFloatPlaces - kPlaces) & kMantissa);
    const uint32_t result = (sum & kSign) | (exponent >= kTooLarge ? kLargest : finite);
    return std::min({size, exponent, top}) > 0 ? result : 0;
}

// A term for each column. Each sum is in the top half of its word.
struct RowOfTerms {
    Words sums[2];
    Halves exponents;
};

// The same for a row of bfloat16s as Dst keeps them. Most arithmetic ends here, so exponents stay in 16-bit lanes.
template <typename... Terms>
Halves add_to_bfloat16s(Halves kept, const Terms&... terms) {
    const Halves zero{}, old_exponent = kept & 0xFF;
    Halves top = old_exponent;
    ((top = greater(top, terms.exponents)), ...);
    // Gives the even columns and the odd ones, rounded to the last of ten places at `top`.
    const auto aligned = [&](Words evens, Words odds, Halves exponents, int32_t half, int32_t places) {
        const Words distance = Words(lesser(top - exponents, zero + 31));
        return std::array{((evens >> (distance & 31)) + half) >> places, ((odds >> (distance >> 16)) + half) >> places};
    };

    // In ones' complement a negative size lies just beyond a tie, which so goes away from zero. What the odd columns
    // have in their low halves cannot take it back.
    const Halves old = ((((kept & 0x7F00) >> 1) | 0x4000) ^ (kept >> 15)) & (old_exponent != 0);
    auto [evens, odds] = aligned(evens_on_top(old), Words(old), old_exponent, 1 << 19, 20);
    // A term is rounded twice, first to 23 places. That moves its ties down by half of the last of those.
    for (const auto& more : {aligned(terms.sums[0], terms.sums[1], terms.exponents, 0x8004, 16)...})
        evens += more[0], odds += more[1];

    const auto rounded = [](Words sums) { return Words(__builtin_convertvector(sums, Floats)) + 0x8000; };
    const Halves sum = from_tops(rounded(evens), rounded(odds)), scale = (sum >> 7) & 0xFF;
    const Halves exponent = scale + top - int16_t{127 + kTf32Places};
    const Halves size = Halves(UnsignedHalves(sum) << 8) & 0x7F00 & (exponent < 255);
    const Halves result = (sum & int16_t{INT16_MIN}) | size | lesser(exponent, zero + 255);
    return result & (lesser(lesser(scale, exponent), top) > 0);
}

}  // namespace xbench::tensix
