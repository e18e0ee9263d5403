#include "compute/vector.h"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "vector_abi.h"

namespace xbench::compute {
namespace {

constexpr VectorFunction kFunctions[] = {
#define XBENCH_ROW(name, value, needs_init)                                                                     \
    {#name,                                                                                                     \
     [](const float* xs, const float* ys, [[maybe_unused]] float p, [[maybe_unused]] float q, float* results) { \
         for (size_t i = 0; i < kFaceSide; ++i) {                                                               \
             [[maybe_unused]] const float x = xs[i], y = ys[i];                                                 \
             results[i] = static_cast<float>(value);                                                            \
         }                                                                                                      \
     },                                                                                                         \
     needs_init},
    XBENCH_VECTOR_FUNCTIONS(XBENCH_ROW)
#undef XBENCH_ROW
};

// One bit a face.
uint32_t face_bits(Faces faces) {
    switch (Faces{static_cast<uint32_t>(faces) % (1 << abi::vector::kFaceCyclesShift)}) {
        case Faces::kAll:
            return 0b1111;
        case Faces::kTop:
            return 0b0011;
        case Faces::kLeft:
            return 0b0101;
        default:
            return 0b0001;
    }
}

}  // namespace

const VectorFunction& vector_function(uint32_t number) {
    if (number >= std::size(kFunctions)) throw Fault(join("there is no vector function ", number));
    return kFunctions[number];
}

Cycle cycles_of(const VectorOptions& options) {
    constexpr Cycle kStartAndEnd = 10;
    const Cycle face_cycles = static_cast<uint32_t>(options.faces) >> abi::vector::kFaceCyclesShift;
    return kStartAndEnd + std::popcount(face_bits(options.faces)) * face_cycles;
}

void apply(const VectorFunction& function, const Tile& x, const Tile& y, const VectorOptions& options, bool wide,
           Tile& result) {
    const uint32_t chosen = face_bits(options.faces);
    for (uint32_t first = 0; first < kValues; first += kFaceSide) {
        const uint32_t face = first / (kValues / 2) * 2 + first / kFaceSide % 2;
        if (!(chosen >> face & 1)) continue;
        float* row = result.values + first;
        function.apply(x.values + first, y.values + first, options.p, options.q, row);
        for (size_t i = 0; i < kFaceSide && !wide; ++i) {
            row[i] = options.store == Store::kRound ? rounded_to_even(row[i]) : truncated(row[i], kBfloat16Places);
        }
    }
}

}  // namespace xbench::compute
