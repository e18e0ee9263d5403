#include "tensix/encoding.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/fault.h"
#include "base/text.h"
#include "base/vectorised.h"

namespace xbench::tensix {
namespace {

using enum Format;

constexpr uint32_t kBlockPlaces = 6;
constexpr uint32_t kQuietNan = 0x7FC0'0000;

template <typename Convert>
void each(std::span<uint32_t> values, Convert convert) {
    for (uint32_t& value : values) value = convert(value);
}

// Ties go away from zero. NaN becomes infinity, and what is too small plus zero.
uint32_t rounded(uint32_t x, uint32_t places) {
    const uint32_t size = std::min(x & ~kSign, kExponent) + (1 << (kFloatPlaces - 1 - places));
    return flushed((x & kSign) | truncated(size, places));
}

uint32_t rounded_short(uint32_t x) {
    const uint32_t size = std::min(x & ~kSign, 0x0FFE'0000u) + (1 << (kFloatPlaces - 1 - kBlockPlaces));
    return flushed((x & kSign) | truncated(size, kBlockPlaces));
}

uint32_t to_integer8(uint32_t x, bool is_unsigned, bool raw) {
    const uint32_t size = x & ~kSign, largest = is_unsigned ? 0xFF : 0x7F;
    const uint32_t kept = raw ? size & largest : std::min(size, largest);
    return is_unsigned ? (is_negative(x) && !raw ? 0 : kept) : x >> 31 << 7 | kept;
}

uint32_t to_short_float8(uint32_t x) {
    const int32_t exponent = exponent_of(x) - 8;
    return x >> 31 << 7 | (exponent <= 0 ? 0 : exponent > 15 ? 0x7F : exponent << 3 | (x >> 20 & 7));
}

void rectify(const Encoding& how, std::span<uint32_t> values) {
    const uint32_t threshold =
        how.is_short_between() ? from_float16(how.relu_threshold) : uint32_t{how.relu_threshold} << 16;
    const uint32_t low = how.relu == 2 ? threshold : 0, high = how.relu == 3 ? threshold : ~0u;
    each(values, [=](uint32_t x) {
        return is_negative(x) || x <= low ? 0 : truncated(x, kTf32Places) > high ? high : x;
    });
}

uint32_t sum_of_integers(uint32_t a, uint32_t b) {
    const int64_t sum = int64_t{to_twos_complement(a)} + to_twos_complement(b);
    return to_sign_and_magnitude(std::clamp<int64_t>(sum, -INT32_MAX, INT32_MAX));
}

uint32_t sum_of_float32s(uint32_t a, uint32_t b) {
    const uint32_t sum = std::bit_cast<uint32_t>(std::bit_cast<float>(flushed_with_sign(a)) +
                                                 std::bit_cast<float>(flushed_with_sign(b)));
    return (sum & ~kSign) > kExponent ? kQuietNan : flushed_with_sign(sum);
}

// To the nearest even. A NaN counts as a finite number: in L1 as the largest, and from Dst as what its bits say.
uint32_t sum_of_bfloat16s(uint32_t old, uint32_t added) {
    const uint32_t a = old & ~kSign, b = added & ~kSign;
    const uint32_t sum = sum_of_float32s(old, added), even = truncated(sum + 0x7FFF + (sum >> 16 & 1), kBfloat16Places);
    const uint32_t beyond = ((b > kExponent && a < kExponent ? added
                              : b == kExponent               ? added
                                                             : old) &
                             kSign) |
                            kExponent;
    return a > kExponent || b > kExponent ? beyond : even;
}

template <typename Word, typename Convert>
void store(std::span<const uint32_t> values, uint8_t* __restrict bytes, Convert convert) {
    for (size_t i = 0; i < values.size(); ++i) {
        Word word;
        std::memcpy(&word, bytes + i * sizeof word, sizeof word);
        word = convert(values[i], uint32_t{word});
        std::memcpy(bytes + i * sizeof word, &word, sizeof word);
    }
}

// Each value is rounded to seven bits under the row's largest exponent. Smaller formats cut that short.
template <uint32_t kBits>
void store_blocks(std::span<const uint32_t> values, uint8_t* __restrict bytes, uint8_t* __restrict exponents) {
    for (size_t first = 0; first < values.size(); first += kColumns, bytes += kColumns * kBits / 8) {
        const uint32_t* row = &values[first];
        uint32_t shared = 0, codes[kColumns];
        for (uint32_t i = 0; i < kColumns; ++i) shared = std::max(shared, exponent_of(row[i]));
        *exponents++ = shared;
        for (uint32_t i = 0; i < kColumns; ++i) {
            const uint32_t whole = row[i] & kExponent ? (row[i] >> 16 & 0x7F) | 0x80 : 0;
            const uint32_t halves = whole >> std::min(shared - exponent_of(row[i]), 8u);
            const uint32_t size = std::min((halves + 1) / 2, 0x7Fu) >> (8 - kBits);
            codes[i] = size ? size | row[i] >> 31 << (kBits - 1) : 0;
        }
        for (uint32_t byte = 0; byte < kColumns * kBits / 8; ++byte) {
            uint32_t together = 0;
            for (uint32_t n = 0; n < 8 / kBits; ++n) together |= codes[byte * 8 / kBits + n] << n * kBits;
            bytes[byte] = together;
        }
    }
}

}  // namespace

void Encoding::check() const {
    const bool is_float_out = !is_among<kInt32, kInt16, kInt8, kBlock8a, kBlock4a, kBlock2a>(out);
    const bool has_early = wide ? !is_among<kBlock8a, kFloat8>(between) : !is_among<kInt32, kInt8>(between);
    if (!has_early || (has_integers() ? between != out : !is_float_out) || value_bits(between) < 8) {
        throw Unsupported(
            text("packing ", wide ? 32 : 16, "-bit tile registers as ", name_of(out), " by way of ", name_of(between)));
    }
    if (accumulates && !is_among<kFloat32, kBfloat16, kInt32>(out))
        throw Unsupported(text("accumulating ", name_of(out), " in L1"));
    if (relu && has_integers() && (relu != 1 || between != kInt32))
        throw Unsupported(text("this mode of the packer's ReLU on ", name_of(between)));
}

#define EACH(...) each(values, [=](uint32_t x) -> uint32_t { return __VA_ARGS__; })

XBENCH_VECTORISED void convert_early(const Encoding& how, std::span<uint32_t> values) {
    const Format format = how.between;
    const bool raw = how.raw, is_unsigned = how.is_unsigned;
    if (format == kInt16) return how.wide ? EACH(x >> 16) : void();
    if (how.wide) {
        if (format == kInt8) return EACH(to_integer8(wide_from_dst(x), is_unsigned, raw));
        const bool is_whole = format == kInt32 || (format == kFloat32 && !how.rounds_to_tf32);
        if (is_whole || (raw && value_bits(format) == 32)) return EACH(wide_from_dst(x));
        if (raw) return EACH(truncated(wide_from_dst(x), kBfloat16Places));
        const bool to_tf32 = how.rounds_to_tf32 || is_among<kTf32, kFloat16>(format);
        const uint32_t places = format == kBlock8 ? kBlockPlaces : to_tf32 ? kTf32Places : kBfloat16Places;
        return EACH(rounded(wide_from_dst(x), places));
    }
    if (format == kFloat16 && how.rounds_to_tf32) return EACH(shortened(bfloat16_from_dst(x)));
    if (has_short_exponent(format)) {
        if (raw) return EACH(float16_from_dst(x));
        return format == kBlock8a ? EACH(rounded_short(float16_from_dst(x))) : EACH(flushed(float16_from_dst(x)));
    }
    if (raw) return EACH(bfloat16_from_dst(x));
    const uint32_t places = format == kBlock8 ? kBlockPlaces : kBfloat16Places;
    EACH(rounded(flushed(bfloat16_from_dst(x)), places));
}

XBENCH_VECTORISED void convert_late(const Encoding& how, std::span<uint32_t> values, uint8_t* bytes,
                                    uint8_t* exponents) {
    if (how.relu) rectify(how, values);
    if (!how.has_integers() && how.is_short_between() != has_short_exponent(how.out)) {
        if (!how.is_short_between())
            EACH(shortened(x));
        else
            how.out == kFloat32 ? EACH(lengthened(x)) : EACH(flushed(lengthened(x)));
    }

#define STORE(Word, ...) \
    return store<Word>(values, bytes, [](uint32_t x, [[maybe_unused]] uint32_t old) -> uint32_t { return __VA_ARGS__; })
    switch (how.out) {
        case kBlock8:
            return store_blocks<8>(values, bytes, exponents);
        case kBlock4:
            return store_blocks<4>(values, bytes, exponents);
        case kBlock2:
            return store_blocks<2>(values, bytes, exponents);
        case kBfloat16:
            if (how.between == kFloat32) EACH(flushed(x));
            if (how.accumulates) STORE(uint16_t, sum_of_bfloat16s(old << 16, truncated(x, kBfloat16Places)) >> 16);
            STORE(uint16_t, x >> 16);
        case kFloat16:
            STORE(uint16_t, to_float16(x));
        case kFloat8:
            if (how.short_float8_exponent) STORE(uint8_t, to_short_float8(x));
            STORE(uint8_t, to_float16(x) >> 8);
        case kInt16:
            STORE(uint16_t, x);
        case kInt8:
            STORE(uint8_t, x);
        default:
            if (how.accumulates && how.out == kFloat32) STORE(uint32_t, sum_of_float32s(old, x));
            if (how.accumulates) STORE(uint32_t, sum_of_integers(old, x));
            STORE(uint32_t, x);
    }
#undef STORE
}

#undef EACH

}  // namespace xbench::tensix
