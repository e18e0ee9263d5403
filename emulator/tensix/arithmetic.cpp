#include "tensix/arithmetic.h"

#include <utility>

#include "base/vectorised.h"
#include "tensix/adder.h"

namespace xbench::tensix {
namespace {

constexpr uint32_t kRows = 8, kValues = kRows * kColumns;
constexpr uint32_t kGroup = 8;  // products that are summed under one exponent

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

int32_t phase_shift(Precision precision) { return (precision.phase & 1 ? 5 : 0) + (precision.phase & 2 ? 7 : 0); }

// What is added to the sum of two exponents.
int32_t product_bias(Precision precision) {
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

void add_integers(uint32_t* totals, uint32_t count, const Terms& terms) {
    for (uint32_t i = 0; i < count; ++i) {
        const int64_t sum = int64_t{to_twos_complement(wide_from_dst(totals[i]))} + terms.sums[i];
        totals[i] = wide_into_dst(to_sign_and_magnitude(std::clamp<int64_t>(sum, -INT32_MAX, INT32_MAX)));
    }
}

bool is_to_bfloat16(Precision precision) { return !(precision.integers || precision.wide || precision.is_short); }

template <typename... Terms>
void add_to_row(Dst& dst, uint32_t row, bool onto_old, const Terms&... terms) {
    const Halves old = onto_old ? loaded<Halves>(dst.narrow(row)) : Halves{};
    store(dst.narrow_to_replace(row), add_to_bfloat16s(old, terms...));
}

RowOfTerms row_of(const Terms& terms, uint32_t row) {
    const auto halves = [row](const int32_t* all) {
        return narrowed(loaded<UnsignedWords>(all + row * kColumns),
                        loaded<UnsignedWords>(all + row * kColumns + kColumns / 2));
    };
    const Halves sums = halves(terms.sums);
    return {{evens_on_top(sums), odds_on_top(sums)}, halves(terms.exponents)};
}

template <bool kTwo>
void accumulate(const Rows& operands, Precision precision, uint32_t rows, bool onto_old, const Terms& first,
                const Terms& second) {
    if (is_to_bfloat16(precision)) {
        for (uint32_t row = 0; row < rows; ++row)
            kTwo ? add_to_row(operands.dst, operands.dst_row + row, onto_old, row_of(first, row), row_of(second, row))
                 : add_to_row(operands.dst, operands.dst_row + row, onto_old, row_of(first, row));
        return;
    }
    alignas(64) uint32_t totals[kValues];
    const uint32_t count = rows * kColumns;
    if (!onto_old) std::fill_n(totals, kValues, 0);
    for (uint32_t row = 0; onto_old && row < rows; ++row)
        operands.dst.read(operands.dst_row + row, precision.wide, totals + row * kColumns);
    if (precision.integers)
        add_integers(totals, count, first);
    else if (precision.wide)
        add_to<Total::kFloat32, kTwo>(totals, count, first, second, precision.wormhole);
    else
        add_to<Total::kFloat16, kTwo>(totals, count, first, second, precision.wormhole);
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
void sum_groups(const Rows& operands, Precision precision, uint32_t rows, Terms* terms) {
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
constexpr int16_t kLeastOnHost = 140, kMostOnHost = 355, kLargestFactor = 246, kExponentOfZero = -1000;

// Of one block of rows: the high or the low part of each value, and its exponent.
template <uint32_t kSource>
void factor(BankValues& bank, uint32_t block, bool low, uint32_t mask) {
    // Times this, a product that was a tie rounds away from zero, and no other rounds differently.
    constexpr float kNudge = kSource == kSrcB ? 1 + 0x1p-14f : 1;
    const bool has_exponents = bit(bank.factored[!low], block);
    bank.factored[low] |= 1 << block;

    BankValues::Factors& factors = bank.factors;
    Halves least = Halves{} + 255, most{};
    for (uint32_t row = block * BankValues::kBlockRows, end = row + BankValues::kBlockRows; row < end; ++row) {
        const Words left = loaded<Words>(bank.row(row)), right = loaded<Words>(bank.row(row) + kColumns / 2);
        const Words sides[] = {picked<0, 2, 4, 6, 8, 10, 12, 14>(left, right) & mask,
                               picked<1, 3, 5, 7, 9, 11, 13, 15>(left, right) & mask};
        for (uint32_t side = 0; side < 2; ++side) {
            const Floats scale = Floats(sides[side] & (kSign | kExponent)) * kNudge;
            const Words part = low ? part_of(kSource, sides[side], true) : part_of(kSource, sides[side], false);
            store(factors.parts[low][row] + side * kColumns / 2, __builtin_convertvector(part, Floats) * scale);
        }
        if (has_exponents) continue;
        const Halves own = (from_tops(sides[0], sides[1]) >> 7) & 0xFF, is_zero = own == 0;
        const UnsignedWords exponents = UnsignedWords(own | (is_zero & kExponentOfZero));
        least = lesser(least, own | (is_zero & 255)), most = greater(most, own);
        store(factors.exponents[row], kSource == kSrcA ? exponents : exponents << 16 | (exponents & 0xFFFF));
        if (kSource == kSrcB) store(factors.exponents[row] + kColumns / 2, exponents >> 16 | (exponents & ~0xFFFFu));
    }
    if (has_exponents) return;
    const auto across = [](Halves row, auto choose) {
        row = choose(row, Halves(picked<4, 5, 6, 7, 0, 1, 2, 3>(Words(row))));
        row = choose(row, Halves(picked<2, 3, 0, 1, 6, 7, 4, 5>(Words(row))));
        row = choose(row, Halves(picked<1, 0, 3, 2, 5, 4, 7, 6>(Words(row))));
        return choose(row, Halves(Words(row) >> 16))[0];
    };
    const int16_t largest = across(most, [](Halves a, Halves b) { return greater(a, b); });
    factors.least[block] = across(least, [](Halves a, Halves b) { return lesser(a, b); });
    factors.most[block] = largest > kLargestFactor ? kMostOnHost + 1 : largest;
}

template <uint32_t kSource>
void require_factors(BankValues& bank, uint32_t block, Precision precision) {
    const bool low = bit(precision.phase, kSource);
    if (std::exchange(bank.factored_with, precision.masks[kSource]) != precision.masks[kSource]) bank.factored = {};
    if (!bit(bank.factored[low], block)) factor<kSource>(bank, block, low, precision.masks[kSource]);
}

bool suits_host(const Rows& operands, Precision precision) {
    if (precision.integers || precision.is_short || operands.a_row + kColumns > kSourceRows) return false;
    const uint32_t a = operands.a_row / BankValues::kBlockRows, b = operands.b_row / BankValues::kBlockRows;
#pragma GCC unroll 1
    for (uint32_t block = a; block < a + 2; ++block) require_factors<kSrcA>(operands.a, block, precision);
    require_factors<kSrcB>(operands.b, b, precision);
    const BankValues::Factors &of_a = operands.a.factors, &of_b = operands.b.factors;
    return std::min(of_a.least[a], of_a.least[a + 1]) + of_b.least[b] >= kLeastOnHost &&
           std::max(of_a.most[a], of_a.most[a + 1]) + of_b.most[b] <= kMostOnHost;
}

// A sum that starts from a large number is rounded by the host to that number's last place. The rows at once are as
// many as the host has registers for.
constexpr uint32_t kRowsAtOnce = 4;

template <uint32_t kNumber>
void sum_group_on_host(const Rows& operands, Precision precision, uint32_t first_row, RowOfTerms* terms) {
    const BankValues::Factors &a = operands.a.factors, &b = operands.b.factors;
    const uint32_t a_row = operands.a_row + kNumber * kGroup, b_row = operands.b_row + first_row;
    const auto *a_parts = a.parts[precision.phase & 1] + a_row, *b_parts = b.parts[precision.phase >> 1] + b_row;
    const auto *a_exponents = a.exponents + a_row, *b_exponents = b.exponents + b_row;
    const auto column = [](uint32_t k) { return k % 2 * kColumns / 2 + kNumber * kGroup / 2 + k / 2; };

    Halves tops[kRowsAtOnce];
#pragma GCC unroll 8
    for (uint32_t k = 0; k < kGroup; ++k) {
#pragma GCC unroll 4
        for (uint32_t row = 0; row < kRowsAtOnce; ++row) {
            const Halves exponents =
                loaded<Halves>(a_exponents[k]) + Halves(UnsignedWords{} + b_exponents[row][column(k)]);
            tops[row] = k ? greater(tops[row], exponents) : exponents;
        }
    }
    Floats sums[kRowsAtOnce][2];
#pragma GCC unroll 4
    for (uint32_t row = 0; row < kRowsAtOnce; ++row) {
        constexpr int16_t kFirstPlace = 0x40, kLess = ((127 - kFloatPlaces) << kBfloat16Places) - kFirstPlace;
        const Halves start = Halves((UnsignedHalves(greater(tops[row], Halves{} + kLeastOnHost)) << 7) - kLess);
        sums[row][0] = Floats(evens_on_top(start)), sums[row][1] = Floats(odds_on_top(start));
        terms[row].exponents = greater(tops[row] + static_cast<int16_t>(product_bias(precision)), Halves{});
    }
#pragma GCC unroll 8
    for (uint32_t k = 0; k < kGroup; ++k) {
        const Floats evens = loaded<Floats>(a_parts[k]), odds = loaded<Floats>(a_parts[k] + kColumns / 2);
#pragma GCC unroll 4
        for (uint32_t row = 0; row < kRowsAtOnce; ++row)
            sums[row][0] += evens * b_parts[row][column(k)], sums[row][1] += odds * b_parts[row][column(k)];
    }
#pragma GCC unroll 4
    for (uint32_t row = 0; row < kRowsAtOnce; ++row)
        for (uint32_t side = 0; side < 2; ++side) terms[row].sums[side] = evens_on_top(Halves(sums[row][side]));
}

void widen(const RowOfTerms& from, Terms& terms, uint32_t row) {
    const auto put = [row](int32_t* all, Words evens, Words odds) {
        store(all + row * kColumns, picked<0, 8, 1, 9, 2, 10, 3, 11>(evens >> 16, odds >> 16));
        store(all + row * kColumns + kColumns / 2, picked<4, 12, 5, 13, 6, 14, 7, 15>(evens >> 16, odds >> 16));
    };
    put(terms.sums, from.sums[0], from.sums[1]);
    put(terms.exponents, evens_on_top(from.exponents), Words(from.exponents));
}

void sum_integers(const Rows& operands, Precision precision, uint32_t rows, Terms& terms) {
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

XBENCH_VECTORISED void elementwise(Contents& contents, const Operands& at, const Precision& given, Elementwise op,
                                   bool accumulates) {
    const Rows operands(contents, at);
    const Precision precision = given;
    const uint32_t broadcast = at.broadcast;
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

XBENCH_VECTORISED void multiply(Contents& contents, const Operands& at, const Precision& given) {
    const Rows operands(contents, at);
    const Precision precision = given;
    Terms terms[2];
    if (suits_host(operands, precision)) {
        RowOfTerms groups[2][kRows];
#pragma GCC unroll 1
        for (uint32_t row = 0; row < at.rows; row += kRowsAtOnce) {
            sum_group_on_host<0>(operands, precision, row, groups[0] + row);
            sum_group_on_host<1>(operands, precision, row, groups[1] + row);
        }
        if (is_to_bfloat16(precision)) {
            for (uint32_t row = 0, rows = at.rows; row < rows; ++row)
                add_to_row(operands.dst, operands.dst_row + row, true, groups[0][row], groups[1][row]);
            return;
        }
        for (uint32_t row = 0; row < at.rows; ++row)
            widen(groups[0][row], terms[0], row), widen(groups[1][row], terms[1], row);
    } else if (precision.integers) {
        sum_integers(operands, precision, at.rows, terms[0]);
    } else {
        sum_groups(operands, precision, at.rows, terms);
    }
    accumulate<true>(operands, precision, at.rows, true, terms[0], terms[1]);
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
