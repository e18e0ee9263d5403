#include "compute/matrix.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "compute/multiplier.h"

namespace xbench::compute {
namespace {

// The adder rounds the smaller operand to the last of the larger one's ten binary places.
float aligned_sum(float a, float b) {
    constexpr int32_t kPlaces = kTf32Places << kFloatPlaces;
    constexpr int32_t kSmallest = kPlaces + (1 << kFloatPlaces);
    const int32_t larger = std::max<int32_t>(bits_of(a) & kExponentBits, bits_of(b) & kExponentBits);
    const float step = from_bits(std::max(larger, kSmallest) - kPlaces);
    const auto steps = [step](float value) { return static_cast<int32_t>(value / step + std::copysign(0.5f, value)); };
    return static_cast<float>(steps(a) + steps(b)) * step;
}

// total += the dot product of a face's row or column, whose values are `stride` apart, with 16 scalers.
float add_line(float total, const float* line, uint32_t stride, const float* scalers, bool data_in_a,
               Precision precision) {
    const Split& data = data_in_a ? kSrcA : kSrcB;
    const Split& scale = data_in_a ? kSrcB : kSrcA;
    for (uint32_t phase = 0; phase < precision.phases; ++phase) {
        float terms[2], larger_anchor = 0;
        for (uint32_t first = 0; first < kFaceSide; first += kGroup) {
            float largest = 0;
            for (uint32_t i = first; i < first + kGroup; ++i) {
                largest = std::max(largest, binade_of(halved(line[i * stride])) * binade_of(halved(scalers[i])));
            }
            const float anchor = anchor_for(largest);
            float term = anchor;
            for (uint32_t i = first; i < first + kGroup; ++i) {
                term += data.part(line[i * stride], phase) * scale.part(scalers[i], phase) * kTieBreaker;
            }
            terms[first / kGroup] = (term - anchor) * product_scale(phase);
            larger_anchor = std::max(larger_anchor, anchor);
        }
        accumulate(total, terms[0], terms[1], larger_anchor * product_scale(phase), precision.wide);
    }
    return without_nan(total);
}

// Only a scaler's exponent counts.
float max_line(float best, const float* line, uint32_t stride, const float* scalers) {
    for (uint32_t i = 0; i < kFaceSide; ++i) {
        best = std::max(best, halved(line[i * stride]) * binade_of(scalers[i]) * 2);
    }
    return best;
}

}  // namespace

void elementwise(Operator op, const Tile& a, const Tile& b, Precision precision, Tile& sum) {
    if (op == Operator::kMultiply) {
        for (uint32_t phase = 0; phase < precision.phases; ++phase) {
            for (size_t i = 0; i < kValues; ++i) {
                const float product = kSrcA.part(a.values[i], phase) * kSrcB.part(b.values[i], phase);
                const float anchor = anchor_for(binade_of(halved(a.values[i])) * binade_of(halved(b.values[i])));
                accumulate(sum.values[i], product * product_scale(phase), 0.0f, anchor * product_scale(phase),
                           precision.wide);
            }
        }
    } else {
        const float sign = op == Operator::kSubtract ? -1 : 1;
        for (size_t i = 0; i < kValues; ++i) {
            const float half = aligned_sum(halved(a.values[i]), sign * halved(b.values[i]));
            const float anchor = anchor_for(std::max(binade_of(a.values[i]), binade_of(b.values[i])));
            accumulate(sum.values[i], 2 * half, 0.0f, anchor, precision.wide);
        }
    }
    for (float& total : sum.values) total = without_nan(total);
}

void broadcast(Axis axis, uint32_t row, Tile& tile) {
    for (uint32_t to = 0; to < kSide && axis != Axis::kNone; ++to) {
        if (axis != Axis::kRow) {
            std::fill_n(tile[to], kSide, float{tile[axis == Axis::kColumn ? to : 0][0]});
        } else if (to != row) {
            std::copy_n(tile[row], kSide, tile[to]);
        }
    }
}

void reduce(Operator op, Axis kept, const Tile& data, const Layout& layout, const Tile& scaler, Precision precision,
            bool fresh, Tile& result) {
    const float start = op == Operator::kMax ? -std::numeric_limits<float>::infinity() : 0;
    const bool along_rows = kept == Axis::kColumn;
    const auto fold = [&](float total, const float* line, uint32_t stride, const float* scalers, bool data_in_a) {
        return op == Operator::kMax ? max_line(total, line, stride, scalers)
                                    : add_line(total, line, stride, scalers, data_in_a, precision);
    };
    // To one value, the chip goes down every face's columns into one row, then along that row: it scales twice.
    float columns[kFaceSide];
    std::fill_n(columns, kFaceSide, start);
    const uint32_t lines = along_rows ? layout.rows : layout.columns;
    const uint32_t length = along_rows ? layout.columns : layout.rows;
    for (uint32_t i = 0; i < lines; ++i) {
        float& total = kept == Axis::kScalar ? columns[i % kFaceSide] : along_rows ? result[i][0] : result[0][i];
        if (fresh && kept != Axis::kScalar) total = start;
        const uint32_t face = i / kFaceSide * kFaceSide;
        for (uint32_t from = 0; from < length; from += kFaceSide) {
            total = along_rows ? fold(total, &data[i][from], 1, &scaler[face][from], false)
                               : fold(total, &data[from][i], kSide, &scaler[from][face], true);
        }
    }
    if (kept == Axis::kScalar) {
        for (float& column : columns) column = truncated(column, precision.source_places(layout.format));
        const auto last_face = [](uint32_t side) { return side > kFaceSide ? kFaceSide : 0; };
        result[0][0] = fold(fresh ? start : result[0][0], columns, 1,
                            &scaler[last_face(layout.rows)][last_face(layout.columns)], true);
    }
}

}  // namespace xbench::compute
