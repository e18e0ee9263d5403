// What the matrix unit's elementwise operations and its products have in common: the terms, and their way into Dst.
#pragma once

#include <type_traits>

#include "tensix/adder.h"
#include "tensix/arithmetic.h"

namespace xbench::tensix {

constexpr uint32_t kMostRows = 8, kValues = kMostRows * kColumns;  // of one instruction

struct Terms {
    alignas(64) int32_t sums[kValues], exponents[kValues];
};

// The multipliers take five bits of SrcA's mantissa at a time, and seven of SrcB's.
template <typename Bits>
constexpr auto part_of(uint32_t source, Bits x, bool low) {
    const std::conditional_t<std::is_integral_v<Bits>, int32_t, Bits> mantissa = (x >> 13 & 0x3FF) | 0x400;
    return source == kSrcA ? (low ? mantissa >> 1 & 31 : mantissa >> 6) : low ? (mantissa & 15) << 3 : mantissa >> 4;
}

constexpr int32_t integer_of(uint32_t x, uint32_t mask = 0x3FF) { return with_sign(x >> 13 & mask, x); }

constexpr int32_t integer_part_of(uint32_t source, uint32_t x, bool low) {
    return integer_of(x, source == kSrcA ? (low ? 0x01F : 0x0E0) : low ? 0x00F : 0x3F0);
}

inline int32_t phase_shift(Precision precision) {
    return (precision.phase & 1 ? 5 : 0) + (precision.phase & 2 ? 7 : 0);
}

// What is added to the sum of two exponents.
inline int32_t product_bias(Precision precision) {
    return (!precision.is_short ? -127 : precision.wide ? 127 - 30 : -15) - phase_shift(precision);
}

template <Total kTotal, bool kTwo>
void add_to(uint32_t* totals, uint32_t count, const Terms& first, const Terms& second, bool wormhole) {
    for (uint32_t i = 0; i < count; ++i) {
        const uint32_t old = kTotal == Total::kFloat32 ? wide_from_dst(totals[i]) : float16_from_dst(totals[i]);
        const uint32_t total = add_terms<kTotal>(old, {first.sums[i], first.exponents[i]},
                                                 kTwo ? Term{second.sums[i], second.exponents[i]} : Term{}, wormhole);
        totals[i] = kTotal == Total::kFloat32 ? wide_into_dst(total) : float16_into_dst(total);
    }
}

inline void add_integers(uint32_t* totals, uint32_t count, const Terms& terms) {
    for (uint32_t i = 0; i < count; ++i) {
        const int64_t sum = int64_t{to_twos_complement(wide_from_dst(totals[i]))} + terms.sums[i];
        totals[i] = wide_into_dst(to_sign_and_magnitude(std::clamp<int64_t>(sum, -INT32_MAX, INT32_MAX)));
    }
}

inline bool is_to_bfloat16(Precision precision) {
    return !(precision.integers || precision.wide || precision.is_short);
}

template <typename... Terms>
void add_to_row(Dst& dst, uint32_t row, bool onto_old, const Terms&... terms) {
    const Halves old = onto_old ? loaded<Halves>(dst.narrow(row)) : Halves{};
    store(dst.narrow_to_replace(row), add_to_bfloat16s(old, terms...));
}

inline RowOfTerms row_of(const Terms& terms, uint32_t row) {
    const auto halves = [row](const int32_t* all) {
        return narrowed(loaded<UnsignedWords>(all + row * kColumns),
                        loaded<UnsignedWords>(all + row * kColumns + kColumns / 2));
    };
    const Halves sums = halves(terms.sums);
    return {{evens_on_top(sums), odds_on_top(sums)}, halves(terms.exponents)};
}

template <bool kTwo>
void accumulate(Dst& dst, uint32_t dst_row, Precision precision, uint32_t rows, bool onto_old, const Terms& first,
                const Terms& second) {
    if (is_to_bfloat16(precision)) {
        for (uint32_t row = 0; row < rows; ++row)
            kTwo ? add_to_row(dst, dst_row + row, onto_old, row_of(first, row), row_of(second, row))
                 : add_to_row(dst, dst_row + row, onto_old, row_of(first, row));
        return;
    }
    alignas(64) uint32_t totals[kValues];
    const uint32_t count = rows * kColumns;
    if (!onto_old) std::fill_n(totals, kValues, 0);
    for (uint32_t row = 0; onto_old && row < rows; ++row)
        dst.read(dst_row + row, precision.wide, totals + row * kColumns);
    if (precision.integers)
        add_integers(totals, count, first);
    else if (precision.wide)
        add_to<Total::kFloat32, kTwo>(totals, count, first, second, precision.wormhole);
    else
        add_to<Total::kFloat16, kTwo>(totals, count, first, second, precision.wormhole);
    for (uint32_t row = 0; row < rows; ++row) dst.write(dst_row + row, precision.wide, totals + row * kColumns);
}

}  // namespace xbench::tensix
