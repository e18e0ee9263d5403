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
};

struct VectorOptions {
    float p, q;
    Faces faces;
    Store store;
};

const VectorFunction& vector_function(uint32_t number);

// What tt-metal's own version of the function takes.
Cycle cycles_of(const VectorOptions& options);

// `result` may be an input.
void apply(const VectorFunction& function, const Tile& x, const Tile& y, const VectorOptions& options, bool wide,
           Tile& result);

}  // namespace xbench::compute
