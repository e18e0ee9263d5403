// The multiplier is only partly fused: it keeps three bits of a product beyond float32's, and has no denormals.
#include <algorithm>
#include <bit>

#include "vector/arithmetic.h"

namespace xbench::vector {
namespace {

constexpr uint32_t kGuardBits = 3;
constexpr int32_t kLeadingBit = 23 + kGuardBits;
constexpr uint32_t kQuietNan = 0x7FC0'0000, kWormholeNan = 0x7F80'0001;

uint32_t significand(uint32_t x) { return x & kExponent ? (x & kMantissa) | kHiddenBit : 0; }
int32_t product_exponent(uint32_t a, uint32_t b) { return exponent_of(a) + exponent_of(b) - 127; }

// The top 28 of the product's 48 bits. The last is set if any below it was. In halves, so that 32 bits will do.
uint32_t short_product(uint32_t a, uint32_t b) {
    const uint32_t high = (a >> 12) * (b >> 12), low = (a & 0xFFF) * (b & 0xFFF);
    const uint32_t middle = (a >> 12) * (b & 0xFFF) + (a & 0xFFF) * (b >> 12) + (low >> 12);
    return ((high << 4) + (middle >> 8)) | std::min((middle & 0xFF) | (low & 0xFFF), 1u);
}

// What is shifted out leaves a trace in the last bit, unless nothing else is left.
uint32_t aligned(uint32_t term, uint32_t distance) {
    const uint32_t places = std::min(distance, 31u), kept = term >> places;
    return kept | std::min(std::min(term - (kept << places), kept), 1u);
}

// By way of a conversion, which vectorises where counting zeros does not. The mask keeps it from rounding up.
int32_t leading_bit(uint32_t x) {
    return exponent_of(std::bit_cast<uint32_t>(static_cast<float>(static_cast<int32_t>(x & ~(x >> 1))))) - 127;
}

// For finite operands. A result that is too small is zero, and one that is too large is infinite.
template <bool kWormhole>
uint32_t finite_result(uint32_t a, uint32_t b, uint32_t c, int32_t exponent) {
    const uint32_t product_sign = (a ^ b) & kSign, addend_sign = c & kSign;
    const uint32_t whole_product = exponent < 0 ? 0 : short_product(significand(a), significand(b));
    const int32_t addend_exponent = exponent_of(c);
    const int32_t top = std::max(whole_product ? exponent : 0, addend_exponent);
    const int32_t product = aligned(whole_product, top - exponent);
    const int32_t addend = aligned(significand(c) << kGuardBits, top - addend_exponent);
    const int32_t sum = product_sign == addend_sign ? product + addend : product - addend;
    const uint32_t sign = sum < 0 ? addend_sign : product_sign, size = std::abs(sum);

    const int32_t carries = leading_bit(size) - kLeadingBit, scale = top + carries;
    const int32_t shift = kWormhole ? carries : carries + (scale <= 0);
    const uint32_t right = std::clamp(shift, 0, 31), left = std::clamp(-shift, 0, 31);
    const uint32_t lost = size & (kWormhole ? 1 : right | 1);
    const uint32_t normal = (size >> right << left) | std::min(std::min(lost, right), 1u);
    const uint32_t cut = (std::max(scale, 0) << 23) + (normal >> kGuardBits & kMantissa);
    const uint32_t rounded = std::min(cut + ((normal & 7) + (cut & 1) > 4), kExponent);

    if constexpr (kWormhole) return (size == 0) | (scale < 0) | (rounded < kHiddenBit) ? 0 : sign | rounded;
    const uint32_t nonzero = sign | (rounded < kHiddenBit ? 0 : rounded);
    return size ? nonzero : product_sign & addend_sign;
}

bool is_unbounded(uint32_t a, uint32_t b, uint32_t c) {
    return std::max(std::max<int32_t>(exponent_of(a), exponent_of(b)),
                    std::max<int32_t>(exponent_of(c), product_exponent(a, b))) >= 255;
}

bool is_nan(uint32_t x) { return (x & ~kSign) > kExponent; }

template <bool kWormhole>
uint32_t unbounded_result(uint32_t a, uint32_t b, uint32_t c) {
    const uint32_t product_sign = (a ^ b) & kSign;
    const uint32_t larger = std::max(exponent_of(a), exponent_of(b)),
                   smaller = std::min(exponent_of(a), exponent_of(b));
    const bool infinite_product = (larger == 255) | (kWormhole & (product_exponent(a, b) >= 255));
    const bool cancels = infinite_product & (c == (product_sign ^ kSign ^ kExponent));
    const bool invalid = is_nan(a) | is_nan(b) | ((larger == 255) & (smaller == 0)) | cancels;
    const uint32_t infinity = exponent_of(c) == 255 ? c : product_sign | kExponent;
    if constexpr (!kWormhole) return invalid | is_nan(c) ? kQuietNan : infinity;
    // Wormhole goes on to add, and the sum's mantissa shows through its NaN.
    const uint32_t sum = finite_result<true>(a, b, c, std::min(product_exponent(a, b), 255));
    const uint32_t nan = (invalid ? product_sign : c & kSign) | kWormholeNan | (sum & kMantissa);
    return invalid | is_nan(c) ? nan : infinity;
}

template <bool kWormhole>
void multiply_add_on(const Lanes& a, uint32_t a_sign, const Lanes& b, const Lanes& c, uint32_t c_sign, Lanes& result) {
    Lanes sums;
    set_lanes(sums, [&](uint32_t i) {
        return finite_result<kWormhole>(a[i] ^ a_sign, b[i], c[i] ^ c_sign, product_exponent(a[i], b[i]));
    });
    if (lanes_where([&](uint32_t i) { return is_unbounded(a[i], b[i], c[i]); })) {
        set_lanes(sums, [&](uint32_t i) {
            const uint32_t unbounded = unbounded_result<kWormhole>(a[i] ^ a_sign, b[i], c[i] ^ c_sign),
                           finite = sums[i];
            return is_unbounded(a[i], b[i], c[i]) ? unbounded : finite;
        });
    }
    result = sums;
}

}  // namespace

XBENCH_LANE_LOOPS void multiply_add(const Lanes& a, uint32_t a_sign, const Lanes& b, const Lanes& c, uint32_t c_sign,
                                    bool wormhole, Lanes& result) {
    if (wormhole) return multiply_add_on<true>(a, a_sign, b, c, c_sign, result);
    multiply_add_on<false>(a, a_sign, b, c, c_sign, result);
}

}  // namespace xbench::vector
