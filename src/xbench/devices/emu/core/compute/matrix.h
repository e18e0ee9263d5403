// The matrix unit's arithmetic. It follows the chip's operand widths, fidelity phases and rounding of the accumulator.
// It differs in adding up products exactly, where the chip aligns each eight of them to 12 bits.
#pragma once

#include "compute/host.h"
#include "compute/tile.h"

namespace xbench::compute {

struct Precision {
    uint32_t phases = 4;
    bool wide = false;  // 32-bit tile registers

    // How much of a float32 reaches a source register.
    uint32_t source_places() const { return wide ? kTf32Places : kBfloat16Places; }
};

// sum += left x right. The chip takes `left` through SrcB and `right` through SrcA.
void matmul(const Tile& left, const Tile& right, Precision precision, Tile& sum);

// sum += a op b
void elementwise(Operator op, const Tile& a, const Tile& b, Precision precision, Tile& sum);

// Fills a tile from its first column, from one row, or from its first value.
void broadcast(Axis axis, uint32_t row, Tile& tile);

// Adds into, or takes the maximum with, the `kept` part of `result`. The first row of each face of `scaler` scales.
void reduce(Operator op, Axis kept, const Tile& data, const Tile& scaler, Precision precision, bool fresh,
            Tile& result);

}  // namespace xbench::compute
