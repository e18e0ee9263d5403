#include "tensix/decoding.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/vectorised.h"

namespace xbench::tensix {
namespace {

using enum Format;

template <typename Word, typename Convert>
void each(const uint8_t* __restrict bytes, uint32_t count, uint32_t* __restrict values, Convert convert) {
    for (size_t i = 0; i < count; ++i) {
        Word word;
        std::memcpy(&word, bytes + i * sizeof word, sizeof word);
        values[i] = convert(uint32_t{word});
    }
}

// A constant length lets the compiler do without a loop.
template <typename Word, typename Convert>
void each_run(const uint8_t* bytes, uint32_t count, uint32_t run, uint32_t stride, uint32_t* values, Convert convert) {
    for (uint32_t length; count; count -= length, values += length, bytes += stride) {
        length = std::min(run, count);
        length == kColumns ? each<Word>(bytes, kColumns, values, convert) : each<Word>(bytes, length, values, convert);
    }
}

// The largest value fills the mantissa, so that it stays the largest.
uint32_t from_short_float8(uint32_t x) {
    const uint32_t exponent = x >> 3 & 15, filled = (x & 0x7F) == 0x7F ? 0x7F : 0;
    return from_float16((x & 0x80) << 8 | (exponent ? exponent + 8 : 0) << 10 | (x & 7) << 7 | filled);
}

// They lie in a float16's mantissa, under an exponent that only says that they are not zero.
uint32_t from_integer8(uint32_t x, uint32_t sign_bit) {
    const uint32_t magnitude = x & ~sign_bit;
    return from_float16((x & sign_bit) << 8 | (magnitude ? 16 << 10 : 0) | magnitude);
}

// `code` has its sign in bit 7. The exponent wraps round, and minus zero stands for minus infinity.
uint32_t from_block(uint32_t code, uint32_t exponent, uint32_t exponent_mask) {
    const uint32_t sign = code >> 7 << 31, normal = std::bit_cast<uint32_t>(static_cast<float>(int32_t(code & 0x7F)));
    const uint32_t size = (normal + ((exponent - 133) << kFloatPlaces)) & (exponent_mask | kMantissa);
    return code & 0x7F ? sign | size : sign ? sign | exponent_mask : 0;
}

template <uint32_t kBits>
void decode_blocks_of(const uint8_t* __restrict bytes, const uint8_t* exponents, uint32_t stride, uint32_t mask,
                      uint32_t first, uint32_t count, uint32_t* __restrict values) {
    const auto code = [](const uint8_t* from, uint32_t i) -> uint32_t {
        return (from[i * kBits / 8] >> (i * kBits % 8) << (8 - kBits)) & 0xFF;
    };
    uint32_t done = 0;
    for (; first % kColumns == 0 && done + kColumns <= count; done += kColumns) {
        const uint32_t exponent = exponents[(first + done) / kColumns * stride];
        const uint8_t* row = bytes + (first + done) * kBits / 8;
        uint32_t codes[kColumns];
        for (uint32_t i = 0; i < kColumns; ++i) codes[i] = code(row, i);
        for (uint32_t i = 0; i < kColumns; ++i) (values + done)[i] = from_block(codes[i], exponent, mask);
    }
    for (; done < count; ++done)
        values[done] = from_block(code(bytes, first + done), exponents[(first + done) / kColumns * stride], mask);
}

}  // namespace

XBENCH_VECTORISED void decode(const Decoding& how, const uint8_t* bytes, uint32_t count, uint32_t run, uint32_t stride,
                              uint32_t* values) {
#define EACH(Word, ...) \
    return each_run<Word>(bytes, count, run, stride, values, [=](uint32_t x) -> uint32_t { return __VA_ARGS__; })
    const uint32_t sign_bit = how.is_unsigned ? 0 : 0x80, filled = how.wormhole ? 0 : 0xFF;
    switch (how.in) {
        case kFloat16:
            EACH(uint16_t, from_float16(x));
        case kBfloat16:
            EACH(uint16_t, x << 16);
        case kInt16:
            EACH(uint16_t, bfloat16_from_dst(x));
        case kInt8:
            EACH(uint8_t, from_integer8(x, sign_bit));
        case kFloat8:
            if (how.short_float8_exponent) EACH(uint8_t, from_short_float8(x));
            EACH(uint8_t, from_float16(x << 8 | ((x & 0x7F) == 0x7F ? filled : 0)));
        default:
            if (how.out == kFloat16) EACH(uint32_t, shortened(x));
            if (how.out == kBfloat16) EACH(uint32_t, truncated(flushed_with_sign(x), kBfloat16Places));
            EACH(uint32_t, x);
    }
#undef EACH
}

XBENCH_VECTORISED void decode_blocks(Format format, const uint8_t* bytes, const uint8_t* exponents, uint32_t stride,
                                     uint32_t first, uint32_t count, uint32_t* values) {
    const uint32_t mask = has_short_exponent(format) ? 31 << kFloatPlaces : kExponent;
    switch (value_bits(format)) {
        case 8:
            return decode_blocks_of<8>(bytes, exponents, stride, mask, first, count, values);
        case 4:
            return decode_blocks_of<4>(bytes, exponents, stride, mask, first, count, values);
        default:
            return decode_blocks_of<2>(bytes, exponents, stride, mask, first, count, values);
    }
}

}  // namespace xbench::tensix
