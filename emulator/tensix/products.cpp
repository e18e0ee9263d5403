#include "tensix/products.h"

#include <span>
#include <utility>

#include "base/vectorised.h"
#include "tensix/terms.h"

namespace xbench::tensix {
namespace {

using Instruction = Products::Instruction;

constexpr uint32_t kGroup = 8;  // products that are summed under one exponent

struct Sources {
    const BankValues &a, &b;
    uint32_t a_row, b_row;
};

// ---- As the chip does it ----

// Each product is rounded to the largest exponent in its group, with ties away from zero.
void sum_groups(const Sources& operands, Precision precision, uint32_t rows, Terms* terms) {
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

void sum_integers(const Sources& operands, Precision precision, uint32_t rows, Terms& terms) {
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

// ---- On the host's floats ----
//
// They give the same bits with far less work, while no exponent is near the ends of their range. A sum that starts from
// a large number, its anchor, is rounded by the host to that number's last place. The values are scaled up a little, so
// that the anchors of small ones stay normal.

constexpr int32_t kScale = 35, kScaleOfA = 16;
// Exponents, or for products the sum of two.
constexpr int16_t kLeastProduct = 150, kLargestProduct = 317, kLargestFactor = 215, kLargestTotal = 200;
constexpr int16_t kExponentOfZero = -1000, kProductOfZeros = 130;
// An anchor is one and a half times a power of two, and its last place is the tenth of the value that it is for.
constexpr int32_t kAnchorAbove = (kFloatPlaces - kTf32Places) << kFloatPlaces | kHiddenBit / 2;

constexpr float power_of_two(int32_t exponent) { return std::bit_cast<float>((127 + exponent) << kFloatPlaces); }

// Of one block of rows: the high or the low part of each value, and its exponent.
template <uint32_t kSource>
void factor(BankValues& bank, uint32_t block, bool low, uint32_t mask) {
    // Times the last of these, a product that was a tie rounds away from zero, and no other rounds differently.
    const float unit = kSource == kSrcA ? power_of_two(kScaleOfA - (low ? 9 : 4))
                                        : power_of_two(kScale - kScaleOfA - (low ? 13 : 6)) * (1 + 0x1p-14f);
    const bool has_exponents = bit(bank.factored[!low], block);
    bank.factored[low] |= 1 << block;

    BankValues::Factors& factors = bank.factors;
    Halves least = Halves{} + 255, most{};
    for (uint32_t row = block * BankValues::kBlockRows, end = row + BankValues::kBlockRows; row < end; ++row) {
        const Words left = loaded<Words>(bank.row(row)), right = loaded<Words>(bank.row(row) + kColumns / 2);
        const Words sides[] = {picked<0, 2, 4, 6, 8, 10, 12, 14>(left, right) & mask,
                               picked<1, 3, 5, 7, 9, 11, 13, 15>(left, right) & mask};
        for (uint32_t side = 0; side < 2; ++side) {
            const Floats scale = Floats(sides[side] & (kSign | kExponent)) * unit;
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
    factors.most[block] = largest > kLargestFactor ? kLargestProduct + 1 : largest;
}

// Gives the least and the largest exponent in these blocks.
template <uint32_t kSource>
std::pair<int32_t, int32_t> factor_all(BankValues& bank, std::array<uint32_t, 2> blocks, uint32_t mask) {
    if (std::exchange(bank.factored_with, mask) != mask) bank.factored = {};
#pragma GCC unroll 1
    for (uint32_t low = 0; low < 2; ++low)
        for (uint32_t left = blocks[low] & ~bank.factored[low]; left; left &= left - 1)
            factor<kSource>(bank, std::countr_zero(left), low, mask);
    int32_t least = 255, most = 0;
    for (uint32_t left = blocks[0] | blocks[1]; left; left &= left - 1) {
        least = std::min<int32_t>(least, bank.factors.least[std::countr_zero(left)]);
        most = std::max<int32_t>(most, bank.factors.most[std::countr_zero(left)]);
    }
    return {least, most};
}

bool suits_host(BankValues& a, BankValues& b, Precision precision, std::span<const Instruction> instructions) {
    if (precision.integers || precision.is_short) return false;
    std::array<uint32_t, 2> of_a{}, of_b{};
    for (const Instruction it : instructions) {
        of_a[it.phase & 1] |= 3 << it.a_row / BankValues::kBlockRows;
        of_b[it.phase >> 1] |= 1 << it.b_row / BankValues::kBlockRows;
    }
    if ((of_a[0] | of_a[1]) >> kSourceRows / BankValues::kBlockRows) return false;  // it wraps round
    const auto [least_a, most_a] = factor_all<kSrcA>(a, of_a, precision.masks[kSrcA]);
    const auto [least_b, most_b] = factor_all<kSrcB>(b, of_b, precision.masks[kSrcB]);
    return least_a + least_b >= kLeastProduct && most_a + most_b <= kLargestProduct;
}

// For each row of Dst, its even columns and its odd ones.
struct alignas(64) Block : std::array<std::array<Floats, 2>, kMostRows> {};

// As many as the host has registers for.
constexpr uint32_t kRowsAtOnce = 4;

constexpr uint32_t column_of(uint32_t group, uint32_t k) { return k % 2 * kColumns / 2 + group * kGroup / 2 + k / 2; }

// For the first phase. The others' are smaller by their shifts.
template <uint32_t kNumber>
void find_anchors(const Sources& operands, uint32_t rows, Block& anchors) {
    const auto* of_a = operands.a.factors.exponents + operands.a_row + kNumber * kGroup;
    const auto* of_b = operands.b.factors.exponents + operands.b_row;
#pragma GCC unroll 1
    for (size_t row = 0; row < rows; ++row) {
        Halves top = Halves{} + kProductOfZeros;
#pragma GCC unroll 8
        for (uint32_t k = 0; k < kGroup; ++k)
            top = greater(top, loaded<Halves>(of_a[k]) + Halves(UnsignedWords{} + of_b[row][column_of(kNumber, k)]));
        constexpr uint16_t kAbove = (kScale - 127) * (1 << kBfloat16Places) + (kAnchorAbove >> 16);
        const Halves anchor = Halves((UnsignedHalves(top) << kBfloat16Places) + kAbove);
        anchors[row] = {Floats(evens_on_top(anchor)), Floats(odds_on_top(anchor))};
    }
}

// Each sum includes its anchor. It is apart from its callers, or its sums would not stay in registers.
XBENCH_VECTORISED [[gnu::noinline]] void sum_group(const float* of_a, const float* of_b, uint32_t rows,
                                                   const Block& anchors, int32_t lower, Block& totals) {
    for (size_t first = 0; first < rows; first += kRowsAtOnce, of_b += kRowsAtOnce * kColumns) {
        Floats sums[2 * kRowsAtOnce];
#pragma GCC unroll 8
        for (uint32_t n = 0; n < 2 * kRowsAtOnce; ++n) sums[n] = Floats(Words(anchors[first + n / 2][n % 2]) - lower);
#pragma GCC unroll 1
        for (size_t k = 0; k < kGroup; ++k) {
            const Floats* a = reinterpret_cast<const Floats*>(of_a + k * kColumns);
            const float* b = of_b + column_of(0, k);
#pragma GCC unroll 8
            for (uint32_t n = 0; n < 2 * kRowsAtOnce; ++n) sums[n] += a[n % 2] * b[n / 2 * kColumns];
        }
#pragma GCC unroll 8
        for (uint32_t n = 0; n < 2 * kRowsAtOnce; ++n) totals[first + n / 2][n % 2] = sums[n];
    }
}

// One instruction's two groups.
struct Sums {
    Sums(const Sources& operands, Precision precision, uint32_t rows, const Block* first_anchors)
        : first_anchors_(first_anchors), lower_(phase_shift(precision) << kFloatPlaces) {
        for (uint32_t group = 0; group < 2; ++group)
            sum_group(operands.a.factors.parts[precision.phase & 1][operands.a_row + group * kGroup],
                      operands.b.factors.parts[precision.phase >> 1][operands.b_row] + column_of(group, 0), rows,
                      first_anchors[group], lower_, with_anchors[group]);
    }

    Floats anchor(uint32_t group, size_t row, uint32_t side) const {
        return Floats(Words(first_anchors_[group][row][side]) - lower_);
    }

    Block with_anchors[2];

private:
    const Block* first_anchors_;
    int32_t lower_;
};

// The rows of Dst that some instructions add to, while they are bfloat16s that suit the host.
class Totals {
public:
    bool load(const Dst& dst, uint32_t first, uint32_t rows) {
        Halves most{};
        for (uint32_t row = 0; row < rows; ++row) {
            const Halves kept = loaded<Halves>(dst.narrow(first + row)), exponent = kept & 0xFF;
            const Halves size = ((exponent + int16_t{kScale}) << kBfloat16Places) | ((kept >> 8) & 0x7F);
            const Halves value = ((kept & int16_t{INT16_MIN}) | size) & (exponent != 0);
            values_[row] = {Floats(evens_on_top(value)), Floats(odds_on_top(value))};
            most = greater(most, exponent);
        }
        const auto are_large = std::bit_cast<std::array<uint64_t, 4>>(most > kLargestTotal);
        return !(are_large[0] | are_large[1] | are_large[2] | are_large[3]);
    }

    // As add_to_bfloat16s. A little of a term's own anchor sends its ties upwards, and a little of the largest moves
    // them as its first rounding does.
    void add(const Sums& sums, uint32_t rows) {
#pragma GCC unroll 1
        for (size_t row = 0; row < rows; ++row) {
            for (uint32_t side = 0; side < 2; ++side) {
                const Floats old = values_[row][side],
                             anchors[] = {sums.anchor(0, row, side), sums.anchor(1, row, side)};
                const Floats top = Floats(
                    greater(greater(Words(anchors[0]), Words(anchors[1])), (Words(old) & kExponent) + kAnchorAbove));
                const auto term = [&](uint32_t group) {
                    return sums.with_anchors[group][row][side] - anchors[group] + anchors[group] * 0x1p-28f +
                           top * (0x1p-37f / 1.5f);
                };
                const Floats total = old * (1 + 0x1p-14f) + top + term(0) + term(1);
                values_[row][side] = Floats((Words(total - top) + 0x8000) & ~0xFFFF);
            }
        }
    }

    void store(Dst& dst, uint32_t first, uint32_t rows) const {
        for (uint32_t row = 0; row < rows; ++row) {
            const Halves value = from_tops(Words(values_[row][0]), Words(values_[row][1]));
            const Halves exponent = ((value >> kBfloat16Places) & 0xFF) - int16_t{kScale};
            const Halves kept = (value & int16_t{INT16_MIN}) | ((value & 0x7F) << 8) | exponent;
            tensix::store(dst.narrow_to_replace(first + row), kept & (value != 0));
        }
    }

private:
    Block values_;
};

void to_terms(const Sums& from, uint32_t group, Precision precision, uint32_t rows, Terms& terms) {
    const int32_t of_zeros = kProductOfZeros + product_bias(precision);
    for (size_t row = 0; row < rows; ++row) {
        Words sums[2], exponents[2];
        for (uint32_t side = 0; side < 2; ++side) {
            const Words anchor = Words(from.anchor(group, row, side)),
                        exponent = ((anchor - kAnchorAbove) >> kFloatPlaces) - kScale;
            sums[side] = Words(from.with_anchors[group][row][side]) - anchor;
            exponents[side] = exponent & (exponent != of_zeros);
        }
        const auto put = [row](int32_t* to, Words evens, Words odds) {
            store(to + row * kColumns, picked<0, 8, 1, 9, 2, 10, 3, 11>(evens, odds));
            store(to + row * kColumns + kColumns / 2, picked<4, 12, 5, 13, 6, 14, 7, 15>(evens, odds));
        };
        put(terms.sums, sums[0], sums[1]);
        put(terms.exponents, exponents[0], exponents[1]);
    }
}

// Phases come back to the same rows of the sources, and a face of Dst takes two faces of each.
class Anchors {
public:
    const Block* of(const Sources& operands, uint32_t rows) {
        const uint32_t key = operands.a_row << 8 | operands.b_row;
        if (keys_[latest_] == key || keys_[latest_ ^= 1] == key) return blocks_[latest_];
        keys_[latest_] = key;
        find_anchors<0>(operands, rows, blocks_[latest_][0]);
        find_anchors<1>(operands, rows, blocks_[latest_][1]);
        return blocks_[latest_];
    }

private:
    uint32_t keys_[2] = {~0u, ~0u}, latest_ = 0;
    Block blocks_[2][2];
};

// They all add to the same rows.
XBENCH_VECTORISED void add_products(Contents& contents, const Products& job,
                                    std::span<const Instruction> instructions) {
    BankValues &a = contents.banks[kSrcA][job.a_bank], &b = contents.banks[kSrcB][job.b_bank];
    Precision precision = job.precision;
    const uint32_t rows = job.rows, dst_row = instructions[0].dst_row;
    const bool is_on_host = suits_host(a, b, precision, instructions);
    Totals totals;
    const bool stays_on_host = is_on_host && is_to_bfloat16(precision) && totals.load(contents.dst, dst_row, rows);
    Anchors known;
    for (const Instruction it : instructions) {
        const Sources operands{a, b, it.a_row, it.b_row};
        precision.phase = it.phase;
        Terms terms[2];
        if (is_on_host) {
            const Sums sums(operands, precision, rows, known.of(operands, rows));
            if (stays_on_host) {
                totals.add(sums, rows);
                continue;
            }
            for (uint32_t group = 0; group < 2; ++group) to_terms(sums, group, precision, rows, terms[group]);
        } else if (precision.integers) {
            sum_integers(operands, precision, rows, terms[0]);
        } else {
            sum_groups(operands, precision, rows, terms);
        }
        accumulate<true>(contents.dst, dst_row, precision, rows, true, terms[0], terms[1]);
    }
    if (stays_on_host) totals.store(contents.dst, dst_row, rows);
}

}  // namespace

// Only those that add to the same rows need keep their order.
void Products::operator()(Contents& contents) const {
    decltype(instructions) together;
    std::array<uint32_t, std::tuple_size_v<decltype(together)>> places;
    for (uint32_t n = 0; n < count; ++n) places[n] = contents.dst.place(instructions[n].dst_row, precision.wide);
    for (uint32_t left = ~0u >> (instructions.size() - count); left;) {
        uint32_t chosen = 0, size = 0;
        for (uint32_t n = 0; n < count; ++n) chosen |= uint32_t{places[n] == places[std::countr_zero(left)]} << n;
        for (left &= ~chosen; chosen; chosen &= chosen - 1) together[size++] = instructions[std::countr_zero(chosen)];
        add_products(contents, *this, {together.data(), size});
    }
}

}  // namespace xbench::tensix
