// SFPI's functions of vectors.
#pragma once

#include <utility>

#include "xbench/vector/registers.h"

namespace sfpi {

enum class ExponentMode { Unbiased, Biased, Debias = Unbiased, NoDebias = Biased };
enum class MantissaMode { FractionOnly, WithUnitBit, ImplicitOne = WithUnitBit };
enum class LdexpMode { Correct, Fast };
enum class LZMode { All, IgnoreSign };

namespace impl_ {
template <typename T>
concept Vector = std::derived_from<T, vVal>;
// Those that the chip can put in order.
template <typename T>
concept Ordered = std::derived_from<T, vFloat> || std::derived_from<T, vSMag>;
// Integers with a sign put on them. The SFPI of older versions of tt-metal leaves their type as it was.
template <typename T>
struct SignedIntegers : vSMag {
    using vSMag::vSMag;
    sfpi_inline operator T() const { return T(get()); }
};
template <typename T>
using WithSign = std::conditional_t<Unsigned<T>, SignedIntegers<vUInt>, T>;
}  // namespace impl_

#define XBENCH_OPERATE(opcode, ...) impl_::operate(impl_::Opcode::opcode, __VA_ARGS__)

// The fields of a float.
sfpi_inline vInt exexp(vFloat v, ExponentMode mode = ExponentMode::Unbiased) {
    return XBENCH_OPERATE(SFPEXEXP, mode == ExponentMode::Biased, v.get());
}
sfpi_inline vMag exman(vFloat v, MantissaMode mode = MantissaMode::FractionOnly) {
    return vMag(XBENCH_OPERATE(SFPEXMAN, mode == MantissaMode::FractionOnly, v.get()));
}
sfpi_inline vUInt exsgn(impl_::Vector auto v) { return as<vUInt>(v) >> 31; }
sfpi_inline vInt exexp_nodebias(vFloat v) { return exexp(v, ExponentMode::Biased); }
sfpi_inline vInt exman8(vFloat v) { return exman(v, MantissaMode::WithUnitBit); }
sfpi_inline vInt exman9(vFloat v) { return exman(v); }

sfpi_inline vFloat setexp(vFloat v, int exponent) { return XBENCH_OPERATE(SFPSETEXP, 1, v.get(), {}, exponent & 0xFF); }
sfpi_inline vFloat setexp(vFloat v, vInt exponent) { return XBENCH_OPERATE(SFPSETEXP, 0, v.get(), exponent.get()); }
sfpi_inline vFloat copyexp(vFloat v, vFloat from) { return XBENCH_OPERATE(SFPSETEXP, 2, v.get(), from.get()); }
sfpi_inline vFloat addexp(vFloat v, int amount) { return XBENCH_OPERATE(SFPDIVP2, 1, v.get(), {}, amount); }
sfpi_inline vFloat ldexp(vFloat v, int amount, LdexpMode = LdexpMode::Correct) { return addexp(v, amount); }
sfpi_inline vFloat ldexp(vFloat v, vInt amount, LdexpMode mode = LdexpMode::Correct) {
    if (mode == LdexpMode::Fast) return setexp(v, exexp(v, ExponentMode::Biased) + amount);
    return v * setexp(0.0f, amount + 127);
}

sfpi_inline vFloat setman(vFloat v, impl_::Vector auto from) {
    return XBENCH_OPERATE(SFPSETMAN, 0, v.get(), from.get());
}
sfpi_inline vFloat copyman(vFloat v, vFloat from) { return setman(v, from); }
// An immediate gives only the top 12 bits.
sfpi_inline vFloat setman(vFloat v, unsigned mantissa) {
    if (!__builtin_constant_p(mantissa) || mantissa & 0x7FF) return setman(v, vUInt(mantissa));
    return XBENCH_OPERATE(SFPSETMAN, 1, v.get(), {}, mantissa >> 11);
}

template <impl_::Vector T>
sfpi_inline impl_::WithSign<T> setsgn(T v, int sign) {
    return impl_::WithSign<T>(XBENCH_OPERATE(SFPSETSGN, 1, v.get(), {}, sign & 1));
}
template <impl_::Vector T>
sfpi_inline auto copysgn(T v, impl_::Vector auto from) {
    return std::conditional_t<impl_::Ordered<T>, T, impl_::SignedIntegers<T>>(
        XBENCH_OPERATE(SFPSETSGN, 0, v.get(), from.get()));
}
template <impl_::Vector T>
sfpi_inline T setsgn(T v, impl_::Vector auto from) {
    return as<T>(copysgn(v, from));
}
// The sign is the last bit of `sign`.
sfpi_inline auto setsgn2(impl_::Ordered auto v, impl_::Vector auto sign) { return copysgn(v, as<vUInt>(sign) << 31); }

sfpi_inline vFloat abs(vFloat v) { return XBENCH_OPERATE(SFPABS, SFPABS_MOD1_FLOAT, v.get()); }
sfpi_inline vMag abs(vInt v) { return vMag(XBENCH_OPERATE(SFPABS, SFPABS_MOD1_INT, v.get())); }
sfpi_inline vMag abs(vSMag v) { return as<vMag>(setsgn(v, 0)); }

// Bits.
sfpi_inline vMag lz(impl_::Vector auto v, LZMode mode = LZMode::All) {
    return vMag(XBENCH_OPERATE(SFPLZ, mode == LZMode::All ? 0 : SFPLZ_MOD1_NOSGN_MASK, v.get()));
}
sfpi_inline vInt lz_nosgn(impl_::Vector auto v) { return lz(v, LZMode::IgnoreSign); }

#ifdef ARCH_WORMHOLE
enum class ShiftMode { Logical };
#define XBENCH_SIGNED_SHIFT
#else
enum class ShiftMode { Logical, Arithmetic };
#define XBENCH_SIGNED_SHIFT = ShiftMode::Arithmetic
#endif
#define XBENCH_SHFT(Vector, fallback)                                           \
    sfpi_inline Vector shft(Vector v, vInt amount, ShiftMode mode fallback) {   \
        return impl_::shift(v.get(), amount.get(), mode != ShiftMode::Logical); \
    }                                                                           \
    sfpi_inline Vector shft(Vector v, int amount, ShiftMode mode fallback) {    \
        return impl_::shift(v.get(), amount, mode != ShiftMode::Logical);       \
    }
XBENCH_SHFT(vUInt, = ShiftMode::Logical)
XBENCH_SHFT(vInt, XBENCH_SIGNED_SHIFT)
#undef XBENCH_SHFT
#undef XBENCH_SIGNED_SHIFT

// Kinds of float.
sfpi_inline vBool is_finite(vFloat v) { return exexp_nodebias(v) < 255; }
sfpi_inline vBool is_nan(vFloat v) { return !is_finite(v) && exman(v) != 0; }
sfpi_inline vBool is_inf(vFloat v) { return !is_finite(v) && exman(v) == 0; }
sfpi_inline vBool is_subnormal(vFloat v) { return exexp_nodebias(v) == 0 && exman(v) != 0; }
sfpi_inline vBool is_zero(vFloat v) { return as<vUInt>(v) << 1 == 0; }
sfpi_inline vBool is_neg(vFloat v) { return as<vInt>(v) < 0; }
sfpi_inline vBool is_pos(vFloat v) { return as<vInt>(v) >= 0; }
sfpi_inline vBool is_normal(vFloat v) {
    const vInt exponent = exexp_nodebias(v);
    return exponent < 255 && exponent != 0;
}

// Order. `rows` has a bit, or a byte, for each row of eight lanes in which the first result is to be the larger.
template <impl_::Ordered T>
sfpi_inline std::pair<T, T> min_max(T a, T b, uint32_t rows = 0) {
    const uint32_t larger = rows < 16 ? rows : (rows & 1) | (rows >> 7 & 2) | (rows >> 14 & 4) | (rows >> 21 & 8);
    // SFPSWAP's mode for each set of rows. A negative one is that of the other rows, with the results exchanged.
    constexpr int kModes[] = {1, -5, -6, -2, -7, -3, 4, 8, -8, -4, 3, 7, 2, 6, 5, -1};
    const int mode = kModes[larger];
    const T first(XBENCH_OPERATE(SFPSWAP, mode < 0 ? -mode : mode, b.get(), a.get()));
    const T second(impl_::act<impl_::Action::kOtherResult>(0));
    return {mode < 0 ? second : first, mode < 0 ? first : second};
}

#define XBENCH_EXTREME(name, opposite, which)                                                         \
    template <impl_::Ordered T>                                                                       \
    sfpi_inline T name(T a, T b) {                                                                    \
        return min_max(a, b).which;                                                                   \
    }                                                                                                 \
    sfpi_inline vFloat name(vFloat a, vFloat b) { return min_max(a, b).which; }                       \
    /* Read as signs and magnitudes, unsigned integers with the top bit set come in reverse order. */ \
    sfpi_inline vUInt name(std::derived_from<vUInt> auto a, unsigned b) {                             \
        if (b >> 31) return as<vUInt>(min_max(as<vSMag>(a), vSMag(b)).opposite);                      \
        return ~as<vUInt>(min_max(as<vSMag>(~a), vSMag(~b)).which);                                   \
    }
XBENCH_EXTREME(min, second, first)
XBENCH_EXTREME(max, first, second)
#undef XBENCH_EXTREME

template <impl_::Ordered T>
sfpi_inline T clamp(T v, T low, T high) {
    return min(max(v, low), high);
}
sfpi_inline vFloat clamp(vFloat v, vFloat low, vFloat high) { return min(max(v, low), high); }
sfpi_inline vUInt clamp(std::derived_from<vUInt> auto v, unsigned low, unsigned high) { return min(max(v, low), high); }
sfpi_inline vFloat symmetric_clamp(vFloat v, vFloat bound) { return copysgn(min(abs(v), bound), v); }

template <impl_::Vector T>
sfpi_inline void swap(T& a, T& b) {
    const T first(XBENCH_OPERATE(SFPSWAP, SFPSWAP_MOD1_SWAP, b.get(), a.get()));
    const T second(impl_::act<impl_::Action::kOtherResult>(0));
    a = first, b = second;
}
sfpi_inline void vec_swap(impl_::Vector auto& a, impl_::Vector auto& b) { swap(a, b); }
template <impl_::Vector T>
sfpi_inline void vec_min_max(T& a, T& b) {
    const auto [low, high] = min_max(as<vSMag>(a), as<vSMag>(b));
    a = as<T>(low), b = as<T>(high);
}

// Arithmetic.
namespace impl_ {
struct Rounded : std::pair<vFloat, vInt> {
    sfpi_inline operator vFloat() const { return first; }
    sfpi_inline operator vInt() const { return second; }
};
}  // namespace impl_

// Adding 1.5 * 2^23 leaves no room for a fraction.
sfpi_inline impl_::Rounded round(vFloat v) {
    const vFloat offset = 12582912.0f, sum = v + offset;
    return {{sum - offset, as<vInt>(sum) - as<vInt>(offset)}};
}

// The lowest power's coefficient comes first.
sfpi_inline vFloat polynomial(vFloat) { return 0.0f; }
sfpi_inline vFloat polynomial(vFloat x, auto first, auto... rest) {
    if constexpr (sizeof...(rest) == 0) return first;
    const vFloat product = x * polynomial(x, rest...);
    return product + first;
}

#ifndef ARCH_WORMHOLE
enum class FractionalHalf { Low, High };
enum class RecipMode { All, IfNegative };

sfpi_inline vMag fractional_mul(impl_::vVal a, impl_::vVal b, FractionalHalf half = FractionalHalf::Low) {
    return vMag(XBENCH_OPERATE(SFPMUL24, half == FractionalHalf::High, a.get(), b.get()));
}
template <bool kAll = true>
sfpi_inline vFloat approx_recip(vFloat v, RecipMode mode = kAll ? RecipMode::All : RecipMode::IfNegative) {
    return XBENCH_OPERATE(SFPARECIP, mode == RecipMode::IfNegative, v.get(), v.get());
}
sfpi_inline vFloat approx_exp(vFloat v) { return XBENCH_OPERATE(SFPARECIP, SFPARECIP_MOD1_EXP, v.get()); }
sfpi_inline vFloat rectified_linear_unit(vFloat v) { return max(v, 0.0f); }
sfpi_inline vInt rand() { return XBENCH_OPERATE(SFPMOV, SFPCONFIG_SRC_RAND << 8 | SFPMOV_MOD1_CONFIG, {}); }
#endif

// Moves between lanes.
template <impl_::Vector T>
sfpi_inline void subvec_transp(T& a, T& b, T& c, T& d) {
    using enum LRegs;
    l_reg[LReg0] = a, l_reg[LReg1] = b, l_reg[LReg2] = c, l_reg[LReg3] = d;
    impl_::issue(encode(impl_::Opcode::SFPTRANSP));
    a = T(l_reg[LReg0].get()), b = T(l_reg[LReg1].get()), c = T(l_reg[LReg2].get()), d = T(l_reg[LReg3].get());
}
sfpi_inline impl_::sfpu_t subvec_shflror1(impl_::vVal v) {
    return XBENCH_OPERATE(SFPSHFT2, SFPSHFT2_MOD1_SUBVEC_SHFLROR1, v.get());
}
sfpi_inline impl_::sfpu_t subvec_shflshr1(impl_::vVal v) {
    if constexpr (!impl_::kWormhole) return XBENCH_OPERATE(SFPSHFT2, SFPSHFT2_MOD1_SUBVEC_SHFLSHR1, v.get());
    // Wormhole's instruction does not clear the first lane of each row.
    vInt shifted = subvec_shflror1(v);
    v_if((vConstTileId & 15) == 0) { shifted = 0; }
    v_endif;
    return shifted.get();
}

#undef XBENCH_OPERATE

}  // namespace sfpi
