#include "tensix/arithmetic.h"

#include "base/vectorised.h"
#include "tensix/terms.h"

namespace xbench::tensix {
namespace {

// The operands' first rows, in a core's registers.
struct Rows {
    Rows(Contents& contents, const Operands& at)
        : a(contents.banks[kSrcA][at.a_bank]),
          b(contents.banks[kSrcB][at.b_bank]),
          dst(contents.dst),
          a_row(at.a_row),
          b_row(at.b_row),
          dst_row(at.dst_row) {}

    BankValues &a, &b;
    Dst& dst;
    const uint32_t a_row, b_row, dst_row;
};

// The smaller is rounded to the last of the larger one's ten places.
void find_sums(const uint32_t* a, const uint32_t* b, Precision precision, Terms& terms) {
    const bool lengthens = precision.wide && precision.is_short;
    const int32_t added = (lengthens ? kRebias : 0) - phase_shift(precision), of_zero = lengthens ? 127 - 30 : 0;
    for (uint32_t i = 0; i < kValues; ++i) {
        const int32_t top = std::max(exponent_of(a[i]), exponent_of(b[i]));
        const auto aligned = [top](uint32_t x) {
            return with_sign(shifted_to_nearest(x ? (x >> 13 & 0x3FF) | 0x400 : 0, top - exponent_of(x)), x);
        };
        terms.sums[i] = aligned(a[i]) + aligned(b[i]);
        terms.exponents[i] = top ? top + added : of_zero;
    }
}

void find_products(const uint32_t* a, const uint32_t* b, Precision precision, Terms& terms) {
    const int32_t bias = product_bias(precision);
    const bool low_a = precision.phase & 1, low_b = precision.phase & 2;
    for (uint32_t i = 0; i < kValues; ++i) {
        const int32_t exponent = exponent_of(a[i]) + exponent_of(b[i]) + bias;
        const int32_t product = with_sign(part_of(kSrcA, a[i], low_a) * part_of(kSrcB, b[i], low_b), a[i] ^ b[i]);
        const bool counts = (a[i] != 0) & (b[i] != 0) & (exponent > 0);
        terms.sums[i] = counts ? product : 0;
        terms.exponents[i] = counts ? exponent : std::max(bias, 0);
    }
}

}  // namespace

XBENCH_VECTORISED void elementwise(Contents& contents, const Operands& at, const Precision& given, Elementwise op,
                                   bool accumulates) {
    const Rows operands(contents, at);
    const Precision precision = given;
    const uint32_t broadcast = at.broadcast;
    alignas(64) uint32_t a[kValues], b[kValues];
    const uint32_t* a_rows = operands.a.row(operands.a_row);
    for (uint32_t i = 0; i < kValues; ++i) a[i] = flushed(a_rows[i] & precision.masks[kSrcA]);
    for (uint32_t row = 0; row < kMostRows; ++row) {
        const uint32_t* from = operands.b.row(operands.b_row + (broadcast & 2 ? 0 : row));
        if (broadcast & 1)
            std::fill_n(b + row * kColumns, kColumns, *from);
        else
            for (uint32_t i = 0; i < kColumns; ++i) b[row * kColumns + i] = from[i];
    }
    const uint32_t sign = op == Elementwise::kSubtract ? kSign : 0, counted = precision.keeps_denormals ? 0 : ~0u;
    for (uint32_t& x : b) x = ((x & precision.masks[kSrcB]) ^ sign) & ~(x & kExponent ? 0 : counted);

    Terms terms;
    const bool multiplies = op == Elementwise::kMultiply;
    if (precision.integers && multiplies) {
        for (uint32_t i = 0; i < kValues; ++i)
            terms.sums[i] =
                integer_part_of(kSrcA, a[i], precision.phase & 1) * integer_part_of(kSrcB, b[i], precision.phase & 2);
    } else if (precision.integers) {
        for (uint32_t i = 0; i < kValues; ++i) terms.sums[i] = integer_of(a[i]) + integer_of(b[i]);
    } else {
        if (multiplies && precision.keeps_denormals)
            for (uint32_t& x : b) x |= 1;  // so that not even zero counts as zero
        multiplies ? find_products(a, b, precision, terms) : find_sums(a, b, precision, terms);
    }
    accumulate<false>(operands.dst, operands.dst_row, precision, kMostRows, accumulates || multiplies, terms, terms);
}

// Values are compared as a sign, the sum of two exponents, and ten binary places.
XBENCH_VECTORISED void pool_largest(Contents& contents, const Operands& at, const Precision& given) {
    const Rows operands(contents, at);
    const Precision precision = given;
    const bool wide = precision.wide, is_short = precision.is_short && !wide;
    const int32_t one = (precision.is_short ? 15 : 127) << kTf32Places;
    const auto ordered = [](uint32_t x, int32_t scale) { return with_sign(((x & ~kSign) >> 13) + scale, x); };

    uint32_t row[kColumns];
    int32_t largest[kColumns];
    operands.dst.read(operands.dst_row, wide, row, ~0u);
    for (uint32_t i = 0; i < kColumns; ++i)
        largest[i] = ordered(wide       ? wide_from_dst(row[i])
                             : is_short ? float16_from_dst(row[i])
                                        : bfloat16_from_dst(row[i]),
                             one);
    for (uint32_t k = 0; k < kColumns; ++k) {
        const int32_t scale = exponent_of(operands.b.row(operands.b_row)[k]) << kTf32Places;
        const uint32_t* a = operands.a.row(operands.a_row + k);
        for (uint32_t i = 0; scale && i < kColumns; ++i)
            largest[i] = std::max(largest[i], a[i] & kExponent ? ordered(a[i] & precision.masks[kSrcA], scale) : 0);
    }
    for (uint32_t i = 0; i < kColumns; ++i) {
        const uint32_t x = largest[i] ? (largest[i] & kSign) | ((std::abs(largest[i]) - one) << 13 & ~kSign) : 0;
        row[i] = wide ? wide_into_dst(x) : is_short ? float16_into_dst(x) : bfloat16_into_dst(x);
    }
    operands.dst.write(operands.dst_row, wide, row);
    std::fill_n(row, kColumns, 0);
    for (uint32_t below = 1; below < 4; ++below) operands.dst.write(operands.dst_row + below, wide, row);
}

}  // namespace xbench::tensix
