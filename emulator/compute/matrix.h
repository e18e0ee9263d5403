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

// sum += left x right. The chip takes `left` through SrcB and `right` through SrcA.
void matmul(const Tile& left, const Tile& right, Precision precision, Tile& sum);

// sum += a op b
void elementwise(Operator op, const Tile& a, const Tile& b, Precision precision, Tile& sum);

// Fills a tile from its first column, from one row, or from its first value.
void broadcast(Axis axis, uint32_t row, Tile& tile);

// Adds into, or takes the maximum with, the `kept` part of `result`. The first row of each face of `scaler` scales.
// `layout` is the data's: a partial result goes back through a source register that is set up for it.
void reduce(Operator op, Axis kept, const Tile& data, const Layout& layout, const Tile& scaler, Precision precision,
            bool fresh, Tile& result);

}  // namespace xbench::compute
