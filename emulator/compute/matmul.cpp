// The tile matmul, built once for each width of the host's vectors. The widest that this host has is used.
#include "compute/matrix.h"
#include "compute/multiplier.h"

namespace xbench::compute {
namespace {

constexpr size_t kGroups = kSide / kGroup;
constexpr uint32_t kHalfBits = 16;

// Apart from Matmul, where GCC would take these for plain numbers when it deduces template arguments.
template <size_t kLanes>
struct VectorsOf {
    typedef float Floats __attribute__((vector_size(kLanes * 4), may_alias));
    typedef uint32_t Words __attribute__((vector_size(kLanes * 4), may_alias));
    typedef int16_t Halves __attribute__((vector_size(kLanes * 4), may_alias));
};

template <size_t kLanes>
struct Matmul {
    using Floats = typename VectorsOf<kLanes>::Floats;
    using Words = typename VectorsOf<kLanes>::Words;
    using Halves = typename VectorsOf<kLanes>::Halves;

    // A block is four rows of two vectors: enough independent sums to keep the host busy, and few enough for its
    // registers.
    static constexpr size_t kRows = 4, kSums = 2 * kRows, kWidth = 2 * kLanes;

    // So low for a zero that its products never count.
    [[gnu::always_inline]] static uint32_t exponent_of(float value) {
        constexpr uint16_t kOfZero = -1000;
        const uint32_t exponent = (bits_of(halved(value)) & kExponentBits) >> kFloatPlaces;
        return exponent ? exponent : kOfZero;
    }

    [[gnu::always_inline]] static void prepare(const Tile& tile, bool left, uint32_t phases, Factor& factor) {
        const auto split = [&](const Split& how, float scale) {
            for (size_t i = 0; i < kValues; ++i) factor.parts[0].values[i] = how.part(tile.values[i], 0) * scale;
            if (phases <= how.phase_bit) return;
            for (size_t i = 0; i < kValues; ++i)
                factor.parts[1].values[i] = how.part(tile.values[i], how.phase_bit) * scale;
        };
        // A word of the left one has one exponent twice. One of the right has those of a block's two vectors.
        if (left) {
            split(kSrcB, kTieBreaker);
            for (size_t i = 0; i < kValues; ++i) factor.exponents[i] = exponent_of(tile.values[i]) * 0x10001;
            return;
        }
        split(kSrcA, 1);
        for (size_t first = 0; first < kValues; first += kWidth) {
            for (size_t i = first; i < first + kLanes; ++i)
                factor.exponents[i] = exponent_of(tile.values[i]) | exponent_of(tile.values[i + kLanes]) << kHalfBits;
        }
    }

    // anchor_for() of each sum's largest product in one group, by adding exponents.
    [[gnu::always_inline]] static void find_anchors(const uint32_t* left, const uint32_t* right, Floats* anchors) {
        constexpr auto top = [](float value) { return static_cast<int16_t>(std::bit_cast<uint32_t>(value) >> 16); };
        constexpr int16_t kBias = top(1) >> kBfloat16Places, kMost = (top(kLargestAnchored) >> kBfloat16Places) + kBias;
        Halves largest[kRows];
#pragma GCC unroll 4
        for (size_t row = 0; row < kRows; ++row) largest[row] = Halves{} + kBias;
#pragma GCC unroll 8
        for (size_t k = 0; k < kGroup; ++k) {
#pragma GCC unroll 4
            for (size_t row = 0; row < kRows; ++row) {
                const Halves sum =
                    Halves(Words{} + left[row * kSide + k]) + *reinterpret_cast<const Halves*>(right + k * kSide);
                largest[row] = largest[row] > sum ? largest[row] : sum;
            }
        }
#pragma GCC unroll 4
        for (size_t row = 0; row < kRows; ++row) {
            const Halves exponent = (largest[row] < kMost ? largest[row] : Halves{} + kMost) - kBias;
            const Words both = Words((exponent << kBfloat16Places) + static_cast<int16_t>(top(kAnchor) - top(1)));
            anchors[2 * row] = Floats(both << kHalfBits);
            anchors[2 * row + 1] = Floats(both & (~0u << kHalfBits));
        }
    }

    [[gnu::always_inline]] static void sum_group(const float* left, const float* right, const Floats* anchors,
                                                 Floats* sums) {
        Floats terms[kSums];
#pragma GCC unroll 8
        for (size_t i = 0; i < kSums; ++i) terms[i] = anchors[i];
#pragma GCC unroll 8
        for (size_t k = 0; k < kGroup; ++k) {
#pragma GCC unroll 8
            for (size_t i = 0; i < kSums; ++i)
                terms[i] += left[i / 2 * kSide + k] * reinterpret_cast<const Floats*>(right + k * kSide)[i % 2];
        }
#pragma GCC unroll 8
        for (size_t i = 0; i < kSums; ++i) sums[i] = terms[i] - anchors[i];
    }

    // Like the chip, each fidelity phase adds a face's depth of products, two groups, into the accumulator at a time.
    template <bool kWide>
    [[gnu::always_inline]] static void run_block(const Factor& left, const Factor& right, uint32_t phases, size_t row,
                                                 size_t column, Tile& sum) {
        const auto in_left = [=](size_t group) { return row * kSide + group * kGroup; };
        const auto in_right = [=](size_t group) { return group * kGroup * kSide + column; };
        Floats anchors[kGroups][kSums], terms[2][kSums];
        for (size_t group = 0; group < kGroups; ++group)
            find_anchors(left.exponents + in_left(group), right.exponents + in_right(group), anchors[group]);
        for (uint32_t phase = 0; phase < phases; ++phase) {
            const float *a = right.parts[(phase & kSrcA.phase_bit) != 0].values,
                        *b = left.parts[(phase & kSrcB.phase_bit) != 0].values;
            const float scale = product_scale(phase);
            for (size_t group = 0; group < kGroups; ++group) {
                sum_group(b + in_left(group), a + in_right(group), anchors[group], terms[group % 2]);
                if (group % 2 == 0) continue;
#pragma GCC unroll 8
                for (size_t i = 0; i < kSums; ++i) {
                    const Floats &before = anchors[group - 1][i], &anchor = anchors[group][i];
                    Floats& held = reinterpret_cast<Floats*>(sum[row + i / 2] + column)[i % 2];
                    Floats total = held;
                    accumulate(total, terms[0][i] * scale, terms[1][i] * scale,
                               (before > anchor ? before : anchor) * scale, kWide);
                    held = total;
                }
            }
        }
    }

    [[gnu::always_inline]] static void run(const Factor& left, const Factor& right, Precision precision, Tile& sum) {
        for (size_t row = 0; row < kSide; row += kRows) {
            for (size_t column = 0; column < kSide; column += kWidth) {
                if (precision.wide)
                    run_block<true>(left, right, precision.phases, row, column, sum);
                else
                    run_block<false>(left, right, precision.phases, row, column, sum);
            }
        }
        for (float& total : sum.values) total = without_nan(total);
    }
};

struct Build {
    void (*prepare)(const Tile&, bool, uint32_t, Factor&);
    void (*run)(const Factor&, const Factor&, Precision, Tile&);
};

#define XBENCH_BUILD(lanes, ...)                                                                      \
    __VA_ARGS__ void prepare_##lanes(const Tile& tile, bool left, uint32_t phases, Factor& factor) {  \
        Matmul<lanes>::prepare(tile, left, phases, factor);                                           \
    }                                                                                                 \
    __VA_ARGS__ void run_##lanes(const Factor& left, const Factor& right, Precision how, Tile& sum) { \
        Matmul<lanes>::run(left, right, how, sum);                                                    \
    }

XBENCH_BUILD(4)
#if defined(__x86_64__)
XBENCH_BUILD(8, [[gnu::target("avx2,fma")]])
XBENCH_BUILD(16, [[gnu::target("avx512f,avx512bw")]])
#endif
#undef XBENCH_BUILD

const Build& widest() {
    static const Build build = []() -> Build {
#if defined(__x86_64__)
        if (__builtin_cpu_supports("avx512bw")) return {prepare_16, run_16};
        if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return {prepare_8, run_8};
#endif
        return {prepare_4, run_4};
    }();
    return build;
}

}  // namespace

void prepare_left(const Tile& tile, Precision precision, Factor& factor) {
    widest().prepare(tile, true, precision.phases, factor);
}

void prepare_right(const Tile& tile, Precision precision, Factor& factor) {
    widest().prepare(tile, false, precision.phases, factor);
}

void matmul(const Factor& left, const Factor& right, Precision precision, Tile& sum) {
    widest().run(left, right, precision, sum);
}

}  // namespace xbench::compute
