// The tile matmul, built once for each width of the host's vectors. The widest that this host has is used.
#include "compute/matrix.h"
#include "compute/multiplier.h"

namespace xbench::compute {
namespace {

template <size_t kLanes>
struct Vectors {
    typedef float Floats __attribute__((vector_size(kLanes * sizeof(float)), may_alias));
    typedef uint32_t Words __attribute__((vector_size(kLanes * sizeof(float))));
};

// One pass over the tile. Like the chip, it adds a face's depth of products at a time into the accumulator.
template <size_t kLanes>
[[gnu::always_inline]] inline void add_products(const Tile& left, const Tile& right, bool wide, Tile& sum) {
    using Floats = typename Vectors<kLanes>::Floats;
    using Words = typename Vectors<kLanes>::Words;
    // Eight independent sums keep the host's adders busy, and still fit in its registers.
    constexpr size_t kRows = 4, kVectors = 2;
    for (size_t depth = 0; depth < kSide; depth += kFaceSide) {
        for (size_t row = 0; row < kSide; row += kRows) {
            for (size_t column = 0; column < kSide; column += kVectors * kLanes) {
                Floats terms[kRows * kVectors] = {};
                for (size_t k = depth; k < depth + kFaceSide; ++k) {
                    const auto* across = reinterpret_cast<const Floats*>(right.values + k * kSide + column);
#pragma GCC unroll 8
                    for (size_t i = 0; i < kRows * kVectors; ++i) {
                        terms[i] += left.values[(row + i / kVectors) * kSide + k] * across[i % kVectors];
                    }
                }
#pragma GCC unroll 8
                for (size_t i = 0; i < kRows * kVectors; ++i) {
                    Floats& total =
                        reinterpret_cast<Floats*>(sum.values + (row + i / kVectors) * kSide + column)[i % kVectors];
                    const Floats exact = total + terms[i] * kProductScale;
                    total = wide ? exact : Floats((Words(exact) + 0x8000) & places_mask(kBfloat16Places));
                }
            }
        }
    }
}

template <size_t kLanes>
[[gnu::always_inline]] inline void matmul_with(const Tile& left, const Tile& right, Precision precision, Tile& sum) {
    Tile b, a;
    if (precision.wide && precision.phases != 3) {
        // A 32-bit accumulator hardly rounds, so one pass can stand for all the phases.
        const uint32_t a_places = precision.phases > 1 ? kSrcA.all_places : kSrcA.high_places;
        const uint32_t b_places = precision.phases > 2 ? kSrcB.all_places : kSrcB.high_places;
        for (size_t i = 0; i < kValues; ++i) a.values[i] = truncated(halved(right.values[i]), a_places);
        for (size_t i = 0; i < kValues; ++i) b.values[i] = truncated(halved(left.values[i]), b_places);
        return add_products<kLanes>(b, a, true, sum);
    }
    for (uint32_t phase = 0; phase < precision.phases; ++phase) {
        for (size_t i = 0; i < kValues; ++i) a.values[i] = kSrcA.part(right.values[i], phase);
        if (phase % kSrcB.phase_bit == 0) {
            for (size_t i = 0; i < kValues; ++i) b.values[i] = kSrcB.part(left.values[i], phase);
        }
        add_products<kLanes>(b, a, precision.wide, sum);
    }
}

void matmul_128(const Tile& left, const Tile& right, Precision precision, Tile& sum) {
    matmul_with<4>(left, right, precision, sum);
}

#if defined(__x86_64__)
[[gnu::target("avx2,fma")]] void matmul_256(const Tile& left, const Tile& right, Precision precision, Tile& sum) {
    matmul_with<8>(left, right, precision, sum);
}

[[gnu::target("avx512f")]] void matmul_512(const Tile& left, const Tile& right, Precision precision, Tile& sum) {
    matmul_with<16>(left, right, precision, sum);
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
