// The data formats, and how their bits lie in the registers.
//
// Between units a float travels in float32's layout, whatever its format. A five-bit exponent then takes the low five
// of the eight bits, and keeps its own bias.
#pragma once

#include <cstdint>

namespace xbench::tensix {

// clang-format off
enum class Format : uint8_t {
    kFloat32, kFloat16, kBlock8a, kBlock4a, kTf32, kBfloat16, kBlock8, kBlock4,
    kInt32, kInt16, kFloat8, kBlock2a, kInt8 = 14, kBlock2
};
inline constexpr const char* kFormatNames[] = {
    "float32", "float16", "bfloat8_a", "bfloat4_a", "tf32", "bfloat16", "bfloat8_b", "bfloat4_b",
    "32-bit integers", "16-bit integers", "fp8", "bfloat2_a", "format 12", "format 13", "8-bit integers", "bfloat2_b"
};
// clang-format on

constexpr const char* name_of(Format format) { return kFormatNames[static_cast<int>(format)]; }

template <Format... kFormats>
constexpr bool is_among(Format format) {
    return ((format == kFormats) || ...);
}

// Sixteen values of such a format share one exponent.
constexpr bool is_block(Format format) {
    using enum Format;
    return is_among<kBlock8, kBlock4, kBlock2, kBlock8a, kBlock4a, kBlock2a>(format);
}

constexpr bool has_short_exponent(Format format) {
    using enum Format;
    return is_among<kFloat16, kFloat8, kBlock8a, kBlock4a, kBlock2a, kInt8>(format);
}

constexpr uint32_t value_bits(Format format) {
    constexpr uint8_t kBits[] = {32, 16, 8, 4, 32, 16, 8, 4, 32, 16, 8, 2, 32, 16, 8, 2};
    return kBits[static_cast<int>(format)];
}

constexpr uint32_t kColumns = 16;  // of a row in any register

constexpr uint32_t kSign = 0x8000'0000, kExponent = 0x7F80'0000, kMantissa = 0x007F'FFFF;
constexpr uint32_t kHiddenBit = kMantissa + 1, kOne = 0x3F80'0000;
constexpr uint32_t kFloatPlaces = 23, kTf32Places = 10, kBfloat16Places = 7;  // binary places of the mantissa
constexpr uint32_t kRebias = 127 - 15;

constexpr uint32_t exponent_of(uint32_t x) { return x >> kFloatPlaces & 0xFF; }
constexpr bool is_negative(uint32_t x) { return x >> 31; }
constexpr uint32_t truncated(uint32_t x, uint32_t places) { return x & ~0u << (kFloatPlaces - places); }
constexpr uint32_t flushed(uint32_t x) { return x & kExponent ? x : 0; }
constexpr uint32_t flushed_with_sign(uint32_t x) { return x & kExponent ? x : x & kSign; }

constexpr uint32_t from_float16(uint32_t half) { return (half & 0x8000) << 16 | (half & 0x7FFF) << 13; }
constexpr uint32_t to_float16(uint32_t x) { return (x >> 16 & 0x8000) | (x >> 13 & 0x7FFF); }

// From an eight-bit exponent to a five-bit one, and ten binary places.
constexpr uint32_t shortened(uint32_t x) {
    const int32_t exponent = exponent_of(x) - kRebias;
    const uint32_t size = exponent < 0 ? 0 : exponent > 31 ? 0x0FFF'FFFF : (x & ~kSign) - (kRebias << kFloatPlaces);
    return (x & kSign) | truncated(size, kTf32Places);
}

constexpr uint32_t lengthened(uint32_t x) { return x & kExponent ? x + (kRebias << kFloatPlaces) : x; }

// Dst keeps the mantissa of a 16-bit float above its exponent. The top half of a 32-bit value is kept as a bfloat16.
template <typename Bits>
constexpr Bits bfloat16_into_dst(Bits x) {
    return (x >> 16 & 0x8000) | (x >> 8 & 0x7F00) | (x >> 23 & 0xFF);
}
constexpr uint32_t bfloat16_from_dst(uint32_t x) { return (x & 0x8000) << 16 | (x & 0xFF) << 23 | (x & 0x7F00) << 8; }
template <typename Bits>
constexpr Bits float16_into_dst(Bits x) {
    return (x >> 16 & 0x8000) | (x >> 8 & 0x7FE0) | (x >> 23 & 31);
}
constexpr uint32_t float16_from_dst(uint32_t x) { return (x & 0x8000) << 16 | (x & 31) << 23 | (x & 0x7FE0) << 8; }
constexpr uint32_t wide_into_dst(uint32_t x) { return bfloat16_into_dst(x) << 16 | (x & 0xFFFF); }
constexpr uint32_t wide_from_dst(uint32_t x) { return bfloat16_from_dst(x >> 16) | (x & 0xFFFF); }

// Integers are a sign and a magnitude everywhere but in the vector unit.
constexpr int32_t to_twos_complement(uint32_t x) { return is_negative(x) ? -(x & ~kSign) : x; }
constexpr uint32_t to_sign_and_magnitude(uint32_t x) { return is_negative(x) ? kSign | -x : x; }

}  // namespace xbench::tensix
