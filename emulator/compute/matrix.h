// The matrix unit's arithmetic. It follows the chip's operand widths, fidelity phases and rounding of the accumulator.
// It differs in how the last bit of a 32-bit sum is rounded.
#pragma once

#include "compute/host.h"
#include "compute/tile.h"

namespace xbench::compute {

struct Precision {
    uint32_t phases = 4;
    bool wide = false;  // 32-bit tile registers

    // How much of a value fits in a source register that is set up for this format.
    uint32_t source_places(Format format) const {
        return wide && format == Format::kFloat32 ? kTf32Places : kBfloat16Places;
    }
};

// A tile, split as the multipliers take it. A block of tiles uses each one many times.
struct Factor {
    Tile parts[2];  // the high and the low bits of the mantissa
    uint32_t exponents[kValues];
};

// The chip takes the left one through SrcB, and the right one through SrcA.
void prepare_left(const Tile& tile, Precision precision, Factor& factor);
void prepare_right(const Tile& tile, Precision precision, Factor& factor);

// sum += left x right
void matmul(const Factor& left, const Factor& right, Precision precision, Tile& sum);

// sum += a op b
void elementwise(Operator op, const Tile& a, const Tile& b, Precision precision, Tile& sum);

// Fills a tile from its first column, from one row, or from its first value.
void broadcast(Axis axis, uint32_t row, Tile& tile);

// Adds into, or takes the maximum with, the `kept` part of `result`. The first row of each face of `scaler` scales.
// `layout` is the data's: a partial result goes back through a source register that is set up for it.
void reduce(Operator op, Axis kept, const Tile& data, const Layout& layout, const Tile& scaler, Precision precision,
            bool fresh, Tile& result);

}  // namespace xbench::compute
