// How much each operation asks of the unpackers, the matrix unit and the packer.
#pragma once

#include "compute/pipeline.h"
#include "compute/tile.h"

namespace xbench::compute {

inline Cycle faces_of(const Layout& layout) { return layout.rows / layout.face_rows * (layout.columns / kFaceSide); }

inline Cycle cycles_for(Cycle bytes, Cycle rate) { return bytes / std::max<Cycle>(rate, 1); }

inline Work unpack_work(const Costs& costs, Cycle instructions, Cycle a_bytes, Cycle b_bytes = 0) {
    return {instructions, std::max(cycles_for(std::max(a_bytes, b_bytes), costs.unpack_bytes),
                                   cycles_for(a_bytes + b_bytes, costs.both_unpack_bytes))};
}

// Each fidelity phase adds to the last one's result, and so waits for it.
inline Cycle passes(const Costs& costs, uint32_t phases) { return costs.face + (phases - 1) * costs.dependent; }

inline Work elementwise_work(const Costs& costs, const Layout& layout, uint32_t phases, bool reuses) {
    // Moving a face from a tile register to a source register is a pass too, and the arithmetic waits for it.
    return {costs.math_call, faces_of(layout) * (passes(costs, phases) + (reuses ? 2 * costs.dependent : 0))};
}

inline Work reduce_work(const Costs& costs, const Layout& layout, Mode mode, uint32_t phases) {
    const Cycle faces = faces_of(layout), rows = layout.rows / layout.face_rows;
    const bool sums = mode.op != Operator::kMax;
    const Cycle pass = passes(costs, sums ? phases : 1);
    if (mode.axis == Axis::kRow) return {costs.math_call, faces * pass};
    // All the faces add to one row, which is then turned and pooled again.
    if (mode.axis == Axis::kScalar) return {costs.math_call, (faces + 1) * pass + costs.turn - costs.face};
    // A sum along rows is a matmul, whose passes over two faces take turns.
    if (sums) return {costs.math_call, costs.face + rows * phases * costs.dependent};
    return {costs.math_call, rows * (pass + costs.dependent + costs.turn)};
}

// Broadcasting or transposing a tile that is already in a tile register, by way of SrcB.
inline Work rearranging_work(const Costs& costs, const Layout& layout, Axis axis, bool transposes) {
    if (transposes) return {costs.math_call, faces_of(layout) * costs.turn};
    if (axis == Axis::kNone) return {0, 0};
    // Each half of a 32-bit value is moved out and back. A column moves four rows at a time, and the others eight.
    return {costs.math_call, faces_of(layout) * 2 * costs.dependent * (axis == Axis::kColumn ? 2 : 1)};
}

// One tile's product. The matrix unit takes eight rows of the left operand at a time.
inline Cycle matmul_cycles(const Costs& costs, const Layout& left, const Layout& right, uint32_t phases) {
    return phases * costs.matmul_phase * std::max(left.rows, 8u) * right.values() / (kSide * kValues);
}

inline Work pack_work(const Costs& costs, const Layout& layout, bool accumulates, bool fast) {
    // Untilizing uses half of the packer's ports. The fast calls pack a whole block at once, through all of them.
    const Cycle bytes = layout.bytes() * (layout.row_bytes && !fast ? 2 : 1);
    const Cycle moving = cycles_for(bytes, accumulates ? costs.accumulate_bytes : costs.pack_bytes);
    return fast ? Work{costs.fast_call, moving} : Work{costs.pack_call, costs.pack_gap + moving};
}

}  // namespace xbench::compute
