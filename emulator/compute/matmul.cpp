// The tile matmul, built once for each width of the host's vectors. The widest that this host has is used.
#include "compute/matrix.h"
#include "compute/multiplier.h"

namespace xbench::compute {
namespace {

constexpr size_t kGroups = kSide / kGroup;

// Apart from Matmul, where GCC would take the type for a plain float when it deduces template arguments.
template <size_t kLanes>
struct FloatsOf {
    typedef float Type __attribute__((vector_size(kLanes * sizeof(float)), may_alias));
};

template <size_t kLanes>
struct Matmul {
    using Floats = typename FloatsOf<kLanes>::Type;

    // A block is four rows of two vectors: enough independent sums to keep the host busy, and few enough for its
    // registers.
    static constexpr size_t kRows = 4, kVectors = 2, kSums = kRows * kVectors;
    static constexpr size_t kBlocksAcross = kSide / (kVectors * kLanes), kBlocks = kSide / kRows * kBlocksAcross;

    static constexpr size_t row_of(size_t block, size_t i) { return block / kBlocksAcross * kRows + i / kVectors; }
    static constexpr size_t column_of(size_t block, size_t i) {
        return (block % kBlocksAcross * kVectors + i % kVectors) * kLanes;
    }

    [[gnu::always_inline]] static Floats& at(Tile& tile, size_t row, size_t column) {
        return *reinterpret_cast<Floats*>(tile.values + row * kSide + column);
    }

    Tile a, b;  // the operands, as the next pass needs them
    Floats anchors[kBlocks][kGroups][kSums];

    [[gnu::always_inline]] void find_anchors() {
        for (size_t block = 0; block < kBlocks; ++block) {
            for (size_t group = 0; group < kGroups; ++group) {
                Floats largest[kSums] = {};
                for (size_t k = group * kGroup; k < (group + 1) * kGroup; ++k) {
#pragma GCC unroll 8
                    for (size_t i = 0; i < kSums; ++i) {
                        const Floats binade = b.values[row_of(block, i) * kSide + k] * at(a, k, column_of(block, i));
                        largest[i] = largest[i] > binade ? largest[i] : binade;
                    }
                }
                const Floats limit = Floats{} + kLargestAnchored;
#pragma GCC unroll 8
                for (size_t i = 0; i < kSums; ++i)
                    anchors[block][group][i] = (largest[i] < limit ? largest[i] : limit) * kAnchor;
            }
        }
    }

    // One fidelity phase. Like the chip, it adds a face's depth of products, two groups, into the accumulator at a
    // time.
    [[gnu::always_inline]] void add_products(float scale, bool wide, Tile& sum) {
        for (size_t block = 0; block < kBlocks; ++block) {
            Floats first[kSums] = {};
            for (size_t group = 0; group < kGroups; ++group) {
                Floats terms[kSums];
#pragma GCC unroll 8
                for (size_t i = 0; i < kSums; ++i) terms[i] = anchors[block][group][i];
                for (size_t k = group * kGroup; k < (group + 1) * kGroup; ++k) {
#pragma GCC unroll 8
                    for (size_t i = 0; i < kSums; ++i)
                        terms[i] += b.values[row_of(block, i) * kSide + k] * at(a, k, column_of(block, i));
                }
#pragma GCC unroll 8
                for (size_t i = 0; i < kSums; ++i) {
                    const Floats term = terms[i] - anchors[block][group][i];
                    if (group % 2 == 0) {
                        first[i] = term;
                        continue;
                    }
                    const Floats &before = anchors[block][group - 1][i], &anchor = anchors[block][group][i];
                    Floats total = at(sum, row_of(block, i), column_of(block, i));
                    const Floats larger = before > anchor ? before : anchor;
                    accumulate(total, first[i] * scale, term * scale, larger * scale, wide);
                    at(sum, row_of(block, i), column_of(block, i)) = total;
                }
            }
        }
    }

    [[gnu::always_inline]] void run(const Tile& left, const Tile& right, Precision precision, Tile& sum) {
        for (size_t i = 0; i < kValues; ++i) a.values[i] = binade_of(halved(right.values[i]));
        for (size_t i = 0; i < kValues; ++i) b.values[i] = binade_of(halved(left.values[i]));
        find_anchors();
        for (uint32_t phase = 0; phase < precision.phases; ++phase) {
            for (size_t i = 0; i < kValues; ++i) a.values[i] = kSrcA.part(right.values[i], phase);
            if (phase % kSrcB.phase_bit == 0) {
                for (size_t i = 0; i < kValues; ++i) b.values[i] = kSrcB.part(left.values[i], phase) * kTieBreaker;
            }
            add_products(product_scale(phase), precision.wide, sum);
        }
        for (float& total : sum.values) total = without_nan(total);
    }
};

void matmul_128(const Tile& left, const Tile& right, Precision precision, Tile& sum) {
    Matmul<4> work;
    work.run(left, right, precision, sum);
}

#if defined(__x86_64__)
[[gnu::target("avx2,fma")]] void matmul_256(const Tile& left, const Tile& right, Precision precision, Tile& sum) {
    Matmul<8> work;
    work.run(left, right, precision, sum);
}

[[gnu::target("avx512f")]] void matmul_512(const Tile& left, const Tile& right, Precision precision, Tile& sum) {
    Matmul<16> work;
    work.run(left, right, precision, sum);
}
#endif

auto widest_matmul() {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx512f")) return matmul_512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return matmul_256;
#endif
    return matmul_128;
}

}  // namespace

void matmul(const Tile& left, const Tile& right, Precision precision, Tile& sum) {
    static const auto widest = widest_matmul();
    widest(left, right, precision, sum);
}

}  // namespace xbench::compute
