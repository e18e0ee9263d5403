// How the matrix unit adds its terms to a value in Dst. It is written without branches, to run on a host's vectors.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdlib>

#include "tensix/formats.h"

namespace xbench::tensix {

// `sum` has ten binary places.
struct Term {
    int32_t sum, exponent;
};

enum class Total { kFloat32, kBfloat16, kFloat16 };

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
    constexpr int32_t kPlaces = kTotal == Total::kFloat32 ? kFloatPlaces : kTotal == Total::kFloat16 ? kTf32Places : 7;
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

}  // namespace xbench::tensix
