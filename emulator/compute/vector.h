// The vector unit's functions. They are the host's, so they are more exact than the chip's approximations.
#pragma once

#include <string_view>

#include "compute/host.h"
#include "compute/tile.h"

namespace xbench::compute {

struct VectorFunction {
    std::string_view name;
    void (*apply)(const float* xs, const float* ys, float p, float q, float* results);  // to one row of a face
    bool needs_init;
    uint32_t cycles_per_vector;
};

struct VectorOptions {
    float p, q;
    Faces faces;
    Store store;
};

const VectorFunction& vector_function(uint32_t number);

// Gives how many faces it worked on. `result` may be an input.
uint32_t apply(const VectorFunction& function, const Tile& x, const Tile& y, const VectorOptions& options, bool wide,
               Tile& result);

}  // namespace xbench::compute
