// Conversions and comparisons of floats by their bits, since these processors have no floating-point unit.
#pragma once

#include "xbench/trap.h"

constexpr uint32_t FLOAT32_SIGN_MASK = 1u << 31;
constexpr uint32_t FLOAT32_MAGNITUDE_MASK = ~FLOAT32_SIGN_MASK;
constexpr uint32_t FLOAT32_MANTISSA_MASK = (1u << 23) - 1;
constexpr uint32_t FLOAT32_EXPONENT_MASK = FLOAT32_MAGNITUDE_MASK & ~FLOAT32_MANTISSA_MASK;
constexpr uint32_t POS_INF_FLOAT32 = FLOAT32_EXPONENT_MASK;
constexpr uint32_t NEG_INF_FLOAT32 = FLOAT32_SIGN_MASK | POS_INF_FLOAT32;
constexpr uint32_t NAN_FLOAT32 = FLOAT32_MAGNITUDE_MASK;

constexpr uint16_t BFLOAT16_SIGN_MASK = FLOAT32_SIGN_MASK >> 16;
constexpr uint16_t BFLOAT16_MAGNITUDE_MASK = FLOAT32_MAGNITUDE_MASK >> 16;
constexpr uint16_t BFLOAT16_MANTISSA_MASK = FLOAT32_MANTISSA_MASK >> 16;
constexpr uint16_t BFLOAT16_EXPONENT_MASK = FLOAT32_EXPONENT_MASK >> 16;
constexpr uint16_t POS_INF_BFLOAT16 = POS_INF_FLOAT32 >> 16;
constexpr uint16_t NEG_INF_BFLOAT16 = NEG_INF_FLOAT32 >> 16;
constexpr uint16_t NAN_BFLOAT16 = NAN_FLOAT32 >> 16;

constexpr uint32_t INT32_SIGN_MASK = 1u << 31;
constexpr int32_t POS_INF_INT32 = INT32_MAX;
constexpr int32_t NEG_INF_INT32 = INT32_MIN;

XBENCH_API float bf16_to_fp32(uint16_t bits) { return __builtin_bit_cast(float, uint32_t{bits} << 16); }
XBENCH_API uint16_t fp32_to_bf16_truncate(float value) { return __builtin_bit_cast(uint32_t, value) >> 16; }
// To the nearest, and ties to even.
XBENCH_API uint16_t fp32_to_bf16(float value) {
    return (__builtin_bit_cast(uint32_t, value) + 0x7FFF + fp32_to_bf16_truncate(value) % 2) >> 16;
}

namespace xbench {

// An integer that sorts as the float does, with -0 just below +0.
XBENCH_API int32_t float_rank(uint32_t bits) { return bits & FLOAT32_SIGN_MASK ? bits ^ FLOAT32_MAGNITUDE_MASK : bits; }

}  // namespace xbench

XBENCH_API bool int32_greater(int32_t left, int32_t right) { return left > right; }

// Unlike float32_greater, it puts +0 above -0 and gives NaNs a place.
XBENCH_API bool bfloat16_greater(uint16_t left, uint16_t right) {
    return xbench::float_rank(uint32_t{left} << 16) > xbench::float_rank(uint32_t{right} << 16);
}

XBENCH_API bool float32_greater(uint32_t left, uint32_t right) {
    const uint32_t larger = std::max(left & FLOAT32_MAGNITUDE_MASK, right & FLOAT32_MAGNITUDE_MASK);
    return larger != 0 && larger <= POS_INF_FLOAT32 && xbench::float_rank(left) > xbench::float_rank(right);
}
