// The multiplier is only partly fused: it keeps three bits of a product beyond float32's, and has no denormals.
#include <algorithm>
#include <bit>

#include "tensix/vector/arithmetic.h"

namespace xbench::tensix::vector {
namespace {

constexpr uint32_t kGuardBits = 3;
constexpr int32_t kLeadingBit = 23 + kGuardBits;
constexpr uint32_t kQuietNan = 0x7FC0'0000, kWormholeNan = 0x7F80'0001;

int32_t product_exponent(uint32_t a, uint32_t b) { return exponent_of(a) + exponent_of(b) - 127; }

// The top 28 of the product's 48 bits. The last is set if any below it was. The host's product of floats gives the top
// ones all but exactly, and that of integers the rest.
int32_t short_product(uint32_t a, uint32_t b) {
    constexpr uint32_t kTwoTo13 = (127 + 13) << 23;
    const auto scaled = [](uint32_t x) { return std::bit_cast<float>((x & kMantissa) | kTwoTo13); };
    const uint32_t rough = static_cast<int32_t>(scaled(a) * scaled(b));
    const uint32_t low = ((a & kMantissa) | kHiddenBit) * ((b & kMantissa) | kHiddenBit);
    return (rough + (static_cast<int32_t>(low - (rough << 20)) >> 20)) | std::min(low << 12, 1u);
}

// What is shifted out leaves a trace in the last bit, unless nothing else is left.
int32_t aligned(uint32_t term, uint32_t distance) {
    const uint32_t places = std::min(distance, 31u), kept = term >> places;
    return kept | std::min(std::min(term - (kept << places), kept), 1u);
}

// A sum before it is rounded.
struct Sum {
    int32_t value;  // its sign is that relative to the product
    int32_t exponent;
};

// For finite operands. A product that is too small on its own counts as zero.
Sum add_product(uint32_t a, uint32_t b, uint32_t c, int32_t exponent) {
    const int32_t a_exponent = exponent_of(a), b_exponent = exponent_of(b), addend_exponent = exponent_of(c);
    const int32_t has_product = ~(((a_exponent - 1) | (b_exponent - 1) | exponent) >> 31);
    const int32_t top = std::max(exponent & has_product, addend_exponent);
    const int32_t product = aligned(short_product(a, b) & has_product, top - exponent);
    const uint32_t whole_addend = (c << 8 | kSign) >> (8 - kGuardBits) & -addend_exponent >> 31;
    const int32_t opposed = static_cast<int32_t>(a ^ b ^ c) >> 31;
    return {product + ((aligned(whole_addend, top - addend_exponent) ^ opposed) - opposed), top};
}

// The host rounds as the chip does, but for results at the ends of the range, and a bit that Wormhole overlooks.
// `extreme` gets its sign set for the former.
template <bool kWormhole>
uint32_t rounded_by_host(uint32_t a, uint32_t b, uint32_t c, int32_t& extreme) {
    const int32_t exponent = product_exponent(a, b);
    const Sum sum = add_product(a, b, c, exponent);
    const int32_t value = kWormhole ? sum.value & ~(sum.value >> 27 & 2 & ~(sum.value >> 31)) : sum.value;
    const uint32_t bits = std::bit_cast<uint32_t>(static_cast<float>(value));
    const int32_t is_zero = -int32_t{value == 0}, scale = sum.exponent - 127 - kLeadingBit;
    const int32_t result_exponent = exponent_of(bits) + scale;
    const int32_t largest =
        std::max(std::max<int32_t>(exponent_of(a), exponent_of(b)), std::max(sum.exponent, result_exponent));
    extreme |= (254 - largest) | ((result_exponent - 2) & ~is_zero);
    const uint32_t zero = kWormhole ? 0 : (a ^ b) & c & kSign;
    return (((bits + (scale << 23)) ^ ((a ^ b) & kSign)) & ~is_zero) | (zero & is_zero);
}

// A result that is too small is zero, and one that is too large is infinite. Wormhole has no -0.
template <bool kWormhole>
uint32_t rounded_by_hand(uint32_t a, uint32_t b, uint32_t c) {
    const Sum sum = add_product(a, b, c, std::min(product_exponent(a, b), 255));
    const uint32_t size = std::abs(sum.value), sign = (a ^ b ^ sum.value) & kSign;
    if (!size) return kWormhole ? 0 : (a ^ b) & c & kSign;
    const int32_t carries = std::bit_width(size) - 1 - kLeadingBit, scale = sum.exponent + carries;
    const int32_t shift = kWormhole ? carries : carries + (scale <= 0);
    const uint32_t normal = shift <= 0 ? size << -shift : size >> shift | ((size & (kWormhole ? 1 : shift | 1)) != 0);
    const uint32_t cut = (std::max(scale, 0) << 23) + (normal >> kGuardBits & kMantissa);
    const uint32_t result = std::min(cut + ((normal & 7) + (cut & 1) > 4), kExponent);
    if (kWormhole && (scale < 0 || result < kHiddenBit)) return 0;
    return sign | (result < kHiddenBit ? 0 : result);
}

bool is_nan(uint32_t x) { return (x & ~kSign) > kExponent; }

template <bool kWormhole>
uint32_t any_result(uint32_t a, uint32_t b, uint32_t c) {
    const uint32_t larger = std::max(exponent_of(a), exponent_of(b)),
                   smaller = std::min(exponent_of(a), exponent_of(b));
    const bool overflows = product_exponent(a, b) >= 255;
    if (larger < 255 && exponent_of(c) < 255 && !overflows) return rounded_by_hand<kWormhole>(a, b, c);
    const uint32_t product_sign = (a ^ b) & kSign;
    const bool cancels = (larger == 255 || (kWormhole && overflows)) && c == (product_sign ^ kSign ^ kExponent);
    const bool invalid = is_nan(a) || is_nan(b) || (larger == 255 && smaller == 0) || cancels;
    if (!invalid && !is_nan(c)) return exponent_of(c) == 255 ? c : product_sign | kExponent;
    if (!kWormhole) return kQuietNan;
    // Wormhole goes on to add, and the sum's mantissa shows through its NaN.
    return (invalid ? product_sign : c & kSign) | kWormholeNan | (rounded_by_hand<true>(a, b, c) & kMantissa);
}

template <bool kWormhole>
void multiply_add_on(const Lanes& a, uint32_t a_sign, const Lanes& b, const Lanes& c, uint32_t c_sign, Lanes& result) {
    Lanes sums;
    int32_t extreme = 0;
    set_lanes(sums,
              [&](uint32_t i) { return rounded_by_host<kWormhole>(a[i] ^ a_sign, b[i], c[i] ^ c_sign, extreme); });
    if (extreme < 0)
        set_lanes(sums, [&](uint32_t i) { return any_result<kWormhole>(a[i] ^ a_sign, b[i], c[i] ^ c_sign); });
    result = sums;
}

}  // namespace

XBENCH_VECTORISED void multiply_add(const Lanes& a, uint32_t a_sign, const Lanes& b, const Lanes& c, uint32_t c_sign,
                                    bool wormhole, Lanes& result) {
    if (wormhole) return multiply_add_on<true>(a, a_sign, b, c, c_sign, result);
    multiply_add_on<false>(a, a_sign, b, c, c_sign, result);
}

}  // namespace xbench::tensix::vector
