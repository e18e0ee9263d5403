#include "tensix/arithmetic.h"

#include "base/vectorised.h"
#include "tensix/adder.h"

namespace xbench::tensix {
namespace {

constexpr uint32_t kRows = 8, kValues = kRows * kColumns;
constexpr uint32_t kGroup = 8;  // products that are summed under one exponent

struct Terms {
    alignas(64) int32_t sums[kValues], exponents[kValues];
};

// The multipliers take five bits of SrcA's mantissa at a time, and seven of SrcB's.
constexpr int32_t part_of(uint32_t source, uint32_t x, bool low) {
    const int32_t mantissa = (x >> 13 & 0x3FF) | 0x400;
    return source == kSrcA ? (low ? mantissa >> 1 & 31 : mantissa >> 6) : low ? (mantissa & 15) << 3 : mantissa >> 4;
}

constexpr int32_t integer_of(uint32_t x, uint32_t mask = 0x3FF) { return with_sign(x >> 13 & mask, x); }

constexpr int32_t integer_part_of(uint32_t source, uint32_t x, bool low) {
    return integer_of(x, source == kSrcA ? (low ? 0x01F : 0x0E0) : low ? 0x00F : 0x3F0);
}

int32_t phase_shift(Precision precision) { return (precision.phase & 1 ? 5 : 0) + (precision.phase & 2 ? 7 : 0); }

// What is added to the sum of two exponents.
int32_t product_bias(Precision precision) {
    return (!precision.is_short ? -127 : precision.wide ? 127 - 30 : -15) - phase_shift(precision);
}

template <Total kTotal, bool kTwo>
void add_to(uint32_t* totals, uint32_t count, const Terms& first, const Terms& second, bool wormhole) {
    for (uint32_t i = 0; i < count; ++i) {
        const uint32_t old = kTotal == Total::kFloat32    ? wide_from_dst(totals[i])
                             : kTotal == Total::kBfloat16 ? bfloat16_from_dst(totals[i])
                                                          : float16_from_dst(totals[i]);
        const uint32_t total = add_terms<kTotal>(old, {first.sums[i], first.exponents[i]},
                                                 kTwo ? Term{second.sums[i], second.exponents[i]} : Term{}, wormhole);
        totals[i] = kTotal == Total::kFloat32    ? wide_into_dst(total)
                    : kTotal == Total::kBfloat16 ? bfloat16_into_dst(total)
                                                 : float16_into_dst(total);
    }
}

void add_integers(uint32_t* totals, uint32_t count, const Terms& terms) {
    for (uint32_t i = 0; i < count; ++i) {
        const int64_t sum = int64_t{to_twos_complement(wide_from_dst(totals[i]))} + terms.sums[i];
        totals[i] = wide_into_dst(to_sign_and_magnitude(std::clamp<int64_t>(sum, -INT32_MAX, INT32_MAX)));
    }
}

template <bool kTwo>
void accumulate(const Operands& operands, Precision precision, uint32_t rows, bool onto_old, const Terms& first,
                const Terms& second) {
    alignas(64) uint32_t totals[kValues];
    const uint32_t count = rows * kColumns;
    if (!onto_old) std::fill_n(totals, kValues, 0);
    for (uint32_t row = 0; onto_old && row < rows; ++row)
        operands.dst.read(operands.dst_row + row, precision.wide, totals + row * kColumns);
    if (precision.integers)
        add_integers(totals, count, first);
    else if (precision.wide)
        add_to<Total::kFloat32, kTwo>(totals, count, first, second, precision.wormhole);
    else if (precision.is_short)
        add_to<Total::kFloat16, kTwo>(totals, count, first, second, precision.wormhole);
    else
        add_to<Total::kBfloat16, kTwo>(totals, count, first, second, precision.wormhole);
    for (uint32_t row = 0; row < rows; ++row)
        operands.dst.write(operands.dst_row + row, precision.wide, totals + row * kColumns);
}

// ---- Elementwise ----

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

// ---- Matrix products ----

// Each product is rounded to the largest exponent in its group, with ties away from zero.
void sum_groups(const Operands& operands, Precision precision, uint32_t rows, Terms* terms) {
    const int32_t bias = product_bias(precision), of_zero = std::max(bias, 0);
    for (uint32_t row = 0; row < rows; ++row) {
        for (uint32_t group = 0; group < 2; ++group) {
            int32_t sizes[kGroup][kColumns], exponents[kGroup][kColumns], tops[kColumns] = {}, sums[kColumns] = {};
            for (uint32_t k = 0; k < kGroup; ++k) {
                const uint32_t b = operands.b.row(operands.b_row + row)[group * kGroup + k] & precision.masks[kSrcB];
                const uint32_t* a_row = operands.a.row(operands.a_row + group * kGroup + k);
                for (uint32_t i = 0; i < kColumns; ++i) {
                    const uint32_t a = a_row[i] & precision.masks[kSrcA];
                    const bool counts = (exponent_of(a) != 0) & (exponent_of(b) != 0);
                    const int32_t size =
                        part_of(kSrcA, a, precision.phase & 1) * part_of(kSrcB, b, precision.phase & 2);
                    sizes[k][i] = counts ? size | ((a ^ b) & kSign) : 0;
                    exponents[k][i] = counts ? static_cast<int32_t>(exponent_of(a) + exponent_of(b)) + bias : of_zero;
                    tops[i] = std::max(tops[i], exponents[k][i]);
                }
            }
            for (uint32_t k = 0; k < kGroup; ++k)
                for (uint32_t i = 0; i < kColumns; ++i)
                    sums[i] +=
                        with_sign(shifted_to_nearest(sizes[k][i] & ~kSign, tops[i] - exponents[k][i]), sizes[k][i]);
            for (uint32_t i = 0; i < kColumns; ++i) {
                terms[group].sums[row * kColumns + i] = tops[i] ? sums[i] : 0;
                terms[group].exponents[row * kColumns + i] = tops[i];
            }
        }
    }
}

// The host's floats give the same sums with far less work, while the exponents of all products lie between these.
constexpr int32_t kLeastOnHost = 140, kMostOnHost = 355, kLargestFactor = 246, kExponentOfZero = -1000;

void factor(uint32_t source, Bank& bank, uint32_t block, uint32_t mask) {
    // Times this, a product that was a tie rounds away from zero, and no other rounds differently.
    const float nudge = source == kSrcB ? 1 + 0x1p-14f : 1;
    if (bank.factored_with != mask) bank.factored = 0;
    if (bank.factored >> block & 1) return;
    bank.factored |= 1 << block;
    bank.factored_with = mask;

    const uint32_t first = block * Bank::kBlockRows;
    const uint32_t* __restrict values = bank.row(first);
    Bank::Factors& factors = bank.factors;
    float* __restrict high = factors.parts[0][first], * __restrict low = factors.parts[1][first];
    int32_t* __restrict exponents = factors.exponents[first];
    int32_t least = 255, most = 0;
    for (uint32_t i = 0; i < kValues; ++i) {
        const uint32_t x = values[i] & mask;
        const int32_t exponent = exponent_of(x);
        const float scale = std::bit_cast<float>(x & (kSign | kExponent)) * nudge;
        high[i] = part_of(source, x, false) * scale;
        low[i] = part_of(source, x, true) * scale;
        exponents[i] = exponent ? exponent : kExponentOfZero;
        least = std::min(least, exponent ? exponent : 255);
        most = std::max(most, exponent);
    }
    factors.least[block] = least;
    factors.most[block] = most > kLargestFactor ? kMostOnHost + 1 : most;
}

bool suits_host(const Operands& operands, Precision precision) {
    if (precision.is_short || operands.a_row + kColumns > kSourceRows) return false;
    const uint32_t a = operands.a_row / Bank::kBlockRows, b = operands.b_row / Bank::kBlockRows;
    for (const uint32_t block : {a, a + 1}) factor(kSrcA, operands.a, block, precision.masks[kSrcA]);
    factor(kSrcB, operands.b, b, precision.masks[kSrcB]);
    const Bank::Factors &of_a = operands.a.factors, &of_b = operands.b.factors;
    return std::min(of_a.least[a], of_a.least[a + 1]) + of_b.least[b] >= kLeastOnHost &&
           std::max(of_a.most[a], of_a.most[a + 1]) + of_b.most[b] <= kMostOnHost;
}

// A sum that starts from a large number is rounded by the host to that number's last place.
void sum_groups_on_host(const Operands& operands, Precision precision, uint32_t rows, Terms* terms) {
    const Bank::Factors &a = operands.a.factors, &b = operands.b.factors;
    const int32_t bias = product_bias(precision);
    for (uint32_t group = 0; group < 2; ++group) {
        const float (*__restrict a_parts)[kColumns] = a.parts[precision.phase & 1] + operands.a_row + group * kGroup;
        const int32_t (*__restrict a_exponents)[kColumns] = a.exponents + operands.a_row + group * kGroup;
        for (uint32_t row = 0; row < rows; ++row) {
            const float* __restrict b_parts = b.parts[precision.phase >> 1][operands.b_row + row] + group * kGroup;
            const int32_t* __restrict b_exponents = b.exponents[operands.b_row + row] + group * kGroup;
            int32_t* __restrict sums = terms[group].sums + row * kColumns, * __restrict exponents =
                                                                               terms[group].exponents + row * kColumns;
#pragma GCC unroll 1
            for (uint32_t i = 0; i < kColumns; ++i) {
                int32_t top = 0;
#pragma GCC unroll 8
                for (uint32_t k = 0; k < kGroup; ++k) top = std::max(top, a_exponents[k][i] + b_exponents[k]);
                const uint32_t start =
                    (std::max(top, kLeastOnHost) - 127 + kFloatPlaces) << kFloatPlaces | kHiddenBit / 2;
                float sum = std::bit_cast<float>(start);
#pragma GCC unroll 8
                for (uint32_t k = 0; k < kGroup; ++k) sum += a_parts[k][i] * b_parts[k];
                sums[i] = std::bit_cast<uint32_t>(sum) - start;
                exponents[i] = std::max(top + bias, 0);
            }
        }
    }
}

void sum_integers(const Operands& operands, Precision precision, uint32_t rows, Terms& terms) {
    std::fill_n(terms.sums, kValues, 0);
    for (uint32_t row = 0; row < rows; ++row) {
        for (uint32_t k = 0; k < kColumns; ++k) {
            const int32_t b =
                integer_part_of(kSrcB, flushed(operands.b.row(operands.b_row + row)[k]), precision.phase & 2);
            const uint32_t* a = operands.a.row(operands.a_row + k);
            for (uint32_t i = 0; i < kColumns; ++i)
                terms.sums[row * kColumns + i] += integer_part_of(kSrcA, flushed(a[i]), precision.phase & 1) * b;
        }
    }
}

}  // namespace

XBENCH_VECTORISED void elementwise(Elementwise op, const Operands& operands, Precision precision, uint32_t broadcast,
                                   bool accumulates) {
    alignas(64) uint32_t a[kValues], b[kValues];
    const uint32_t* a_rows = operands.a.row(operands.a_row);
    for (uint32_t i = 0; i < kValues; ++i) a[i] = flushed(a_rows[i] & precision.masks[kSrcA]);
    for (uint32_t row = 0; row < kRows; ++row) {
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
    accumulate<false>(operands, precision, kRows, accumulates || multiplies, terms, terms);
}

XBENCH_VECTORISED void multiply(const Operands& operands, Precision precision, uint32_t rows) {
    Terms terms[2];
    if (precision.integers)
        sum_integers(operands, precision, rows, terms[0]);
    else if (suits_host(operands, precision))
        sum_groups_on_host(operands, precision, rows, terms);
    else
        sum_groups(operands, precision, rows, terms);
    accumulate<true>(operands, precision, rows, true, terms[0], terms[1]);
}

// Values are compared as a sign, the sum of two exponents, and ten binary places.
XBENCH_VECTORISED void pool_largest(const Operands& operands, Precision precision) {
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
