// Piecewise linear functions of |x|. The pieces end at 1 and 2; with six, at 0.5, 1, 1.5, 2, and 3 or 4.
#pragma once

#include "xbench/vector/registers.h"

namespace sfpi {

enum class LutSign { Retain, Update };
enum class LutMode { Fp8x3, Fp16x3, Fp32x3, Fp16x6_HWM3, Fp16x6_HWM4 };

namespace impl_ {

// A coefficient of 8 or 16 bits, rounded to nearest. The tables' formats have a code of their own for zero.
template <uint32_t kBits>
sfpi_inline uint32_t table_entry(float value) {
    constexpr uint32_t kPlaces = kBits == 8 ? 4 : 10;
    const uint32_t bits = float_as_uint(value), sign = bits >> 31 << (kBits - 1);
    const uint32_t rounded = ((bits & 0x7FFF'FFFF) + (1 << (22 - kPlaces))) >> (23 - kPlaces);
    const int exponent = static_cast<int>(rounded >> kPlaces) - 127;
    const uint32_t mantissa = rounded & ((1 << kPlaces) - 1);
    if constexpr (kBits == 8)
        return sign | (exponent < -7 ? 0xFF : exponent > 0 ? 0x0F : -exponent << kPlaces | mantissa);
    return sign | (exponent < -15 ? 0x7C00 : exponent > 15 ? 0x7BFF : (exponent + 15) << kPlaces | mantissa);
}

enum class Holds { kSlopeAndIntercept, kSlopes, kIntercepts };

template <uint32_t kBits, Holds kHolds>
class TablePair {
public:
    sfpi_inline explicit TablePair(std::integral auto first, std::integral auto second)
        : bits_(kHolds == Holds::kSlopeAndIntercept ? first << kBits | second : second << kBits | first) {}
    sfpi_inline TablePair(float first, float second)
        : TablePair(table_entry<kBits>(first), table_entry<kBits>(second)) {}
    sfpi_inline uint32_t get() const { return bits_; }

private:
    uint32_t bits_;
};

template <typename Pair>
struct TableVector : vVal {
    sfpi_inline explicit TableVector(sfpu_t value) : vVal(value) {}
    sfpi_inline explicit TableVector(Pair pair) : vVal(broadcast(pair.get())) {}
    sfpi_inline TableVector(auto first, auto second) : TableVector(Pair(first, second)) {}
};

// The instructions take the tables in LRegs 0 to 2 and 4 to 6, and x in LReg 3.
template <typename... Tables>
sfpi_inline vFloat look_up(Opcode opcode, uint32_t mode, LutSign sign, vFloat x, Tables... tables) {
    constexpr uint32_t kResult = 3, kSecondTables = 4, kIndices = 7, kIndirect = 8;
    uint32_t count = 0;
    ((LocalRegister{count < 3 ? count : count - 3 + kSecondTables} = tables, ++count), ...);
    LocalRegister{kResult} = x;
    if (mode & kIndirect) LocalRegister{kIndices} = vUInt(kResult);
    const uint32_t fields = kResult << 4 | mode | (sign == LutSign::Retain ? SFPLUT_MOD0_SGN_RETAIN : 0);
    issue(encode(opcode, opcode == Opcode::SFPLUT ? fields << 16 : fields));
    return LocalRegister{kResult}.get();
}

}  // namespace impl_

using sLut8si = impl_::TablePair<8, impl_::Holds::kSlopeAndIntercept>;
using sLut16si = impl_::TablePair<16, impl_::Holds::kSlopeAndIntercept>;
using sLut16ss = impl_::TablePair<16, impl_::Holds::kSlopes>;
using sLut16ii = impl_::TablePair<16, impl_::Holds::kIntercepts>;
using vLut8si = impl_::TableVector<sLut8si>;
using vLut16si = impl_::TableVector<sLut16si>;
using vLut16ss = impl_::TableVector<sLut16ss>;
using vLut16ii = impl_::TableVector<sLut16ii>;

struct vLut32si {
    sfpi_inline vLut32si(vFloat slope, vFloat intercept) : slope(slope), intercept(intercept) {}
    vFloat slope, intercept;
};

template <LutMode = LutMode::Fp8x3>
sfpi_inline vFloat lut(vFloat x, vLut8si a, vLut8si b, vLut8si c, LutSign sign = LutSign::Retain) {
    return impl_::look_up(impl_::Opcode::SFPLUT, 0, sign, x, a, b, c);
}

template <LutMode = LutMode::Fp16x3>
sfpi_inline vFloat lut(vFloat x, vLut16si a, vLut16si b, vLut16si c, LutSign sign = LutSign::Retain) {
    return impl_::look_up(impl_::Opcode::SFPLUTFP32, SFPLUTFP32_MOD0_FP16_3ENTRY_TABLE, sign, x, a, b, c);
}

template <LutMode = LutMode::Fp32x3>
sfpi_inline vFloat lut(vFloat x, vLut32si a, vLut32si b, vLut32si c, LutSign sign = LutSign::Retain) {
    return impl_::look_up(impl_::Opcode::SFPLUTFP32, SFPLUTFP32_MOD0_FP32_3ENTRY_TABLE, sign, x, a.slope, b.slope,
                          c.slope, a.intercept, b.intercept, c.intercept);
}

template <LutMode kMode = LutMode::Fp16x6_HWM3>
sfpi_inline vFloat lut(vFloat x, vLut16ss s01, vLut16ii i01, vLut16ss s23, vLut16ii i23, vLut16ss s45, vLut16ii i45,
                       LutSign sign = LutSign::Retain) {
    const uint32_t mode =
        kMode == LutMode::Fp16x6_HWM4 ? SFPLUTFP32_MOD0_FP16_6ENTRY_TABLE2 : SFPLUTFP32_MOD0_FP16_6ENTRY_TABLE1;
    return impl_::look_up(impl_::Opcode::SFPLUTFP32, mode, sign, x, s01, s23, s45, i01, i23, i45);
}

// The older names, whose tables are plain bits or floats.
#define XBENCH_OLDER_TABLES(suffix, sign)                                                                           \
    sfpi_inline vFloat lut##suffix(vFloat x, vUInt a, vUInt b, vUInt c) {                                           \
        return impl_::look_up(impl_::Opcode::SFPLUT, 0, sign, x, a, b, c);                                          \
    }                                                                                                               \
    sfpi_inline vFloat lut2##suffix(vFloat x, vUInt a, vUInt b, vUInt c) {                                          \
        return lut(x, as<vLut16si>(a), as<vLut16si>(b), as<vLut16si>(c), sign);                                     \
    }                                                                                                               \
    sfpi_inline vFloat lut2##suffix(vFloat x, vFloat s0, vFloat s1, vFloat s2, vFloat i0, vFloat i1, vFloat i2) {   \
        return lut(x, vLut32si(s0, i0), vLut32si(s1, i1), vLut32si(s2, i2), sign);                                  \
    }                                                                                                               \
    sfpi_inline vFloat lut2##suffix(vFloat x, vUInt s01, vUInt s23, vUInt s45, vUInt i01, vUInt i23, vUInt i45,     \
                                    int table = 1) {                                                                \
        const uint32_t mode = table == 1 ? SFPLUTFP32_MOD0_FP16_6ENTRY_TABLE1 : SFPLUTFP32_MOD0_FP16_6ENTRY_TABLE2; \
        return impl_::look_up(impl_::Opcode::SFPLUTFP32, mode, sign, x, s01, s23, s45, i01, i23, i45);              \
    }
XBENCH_OLDER_TABLES(, LutSign::Retain)
XBENCH_OLDER_TABLES(_sign, LutSign::Update)
#undef XBENCH_OLDER_TABLES

}  // namespace sfpi
