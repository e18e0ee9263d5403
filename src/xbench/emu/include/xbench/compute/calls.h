// The traps that both the compute API and the LLK calls are made of.
#pragma once

#include "compute_abi.h"
#include "xbench/cbs.h"

namespace xbench::compute {

using namespace abi::compute;
using abi::compute::Trap;

constexpr Mode kCopy{Family::kCopy}, kMatmul{Family::kMatmul};
constexpr uint32_t kTransposeBoth = kTransposeFaces | kTransposeWithinFaces;

constexpr Mode copy_mode(BroadcastType axis) {
    return axis == BroadcastType::NONE ? kCopy : Mode{Family::kBroadcast, Operator::kNone, static_cast<Axis>(axis)};
}

constexpr Mode binary_mode(EltwiseBinaryType type, BroadcastType axis = BroadcastType::NONE,
                           EltwiseBinaryReuseDestType reuse = EltwiseBinaryReuseDestType::NONE) {
    const Operator op = type == EltwiseBinaryType::ELWADD   ? Operator::kAdd
                        : type == EltwiseBinaryType::ELWSUB ? Operator::kSubtract
                                                            : Operator::kMultiply;
    return {Family::kBinary, op, static_cast<Axis>(axis), static_cast<Reuse>(reuse)};
}

constexpr Axis kept_by(ReduceDim along) {
    return along == ReduceDim::REDUCE_ROW ? Axis::kColumn : along == ReduceDim::REDUCE_COL ? Axis::kRow : Axis::kScalar;
}

template <PoolType kType>
constexpr Mode reduce_mode(ReduceDim along) {
    static_assert(kType != PoolType::MIN, "the matrix unit cannot reduce with PoolType::MIN");
    return {Family::kReduce, kType == PoolType::MAX ? Operator::kMax : Operator::kAdd, kept_by(along)};
}

XBENCH_API constexpr uint32_t transposing(uint32_t faces, uint32_t within_faces) {
    return (faces ? kTransposeFaces : 0) | (within_faces ? kTransposeWithinFaces : 0);
}

template <Mode kMode, MathFidelity kFidelity = MATH_FIDELITY>
XBENCH_API void init(uint32_t flags = 0, uint32_t columns = 1, uint32_t rows = 1, uint32_t depth = 1) {
    constexpr uint32_t mode = kMode.word();
    trap<Trap::kInit>(mode, flags | static_cast<uint32_t>(kFidelity) << kPhasesShift, columns, rows, depth);
}

// The words after `to` are those that this kind of operation has.
template <Mode kMode, Trap kPart = Trap::kOperate>
XBENCH_API void operate(uint32_t cb0, uint32_t cb1, uint32_t tile0, uint32_t tile1, uint32_t to, auto... rest) {
    constexpr uint32_t mode = kMode.word();
    trap<kPart>(mode, cb0, cb1, tile0, tile1, to, rest...);
}

template <Mode kMode>
XBENCH_API void math_half(uint32_t to) {
    operate<kMode, Trap::kMathHalf>(0, 0, 0, 0, to);
}

XBENCH_API constexpr uint32_t block(uint32_t rows, uint32_t columns) { return rows << kRowsShift | columns; }

XBENCH_API void set_format(Port port, uint32_t new_cb, uint32_t old_cb = kNoCb, uint32_t what = reconfig::kBoth) {
    // Given the old CB, every call sees to the shape.
    trap<Trap::kSetFormat>(port, old_cb, new_cb, old_cb == kNoCb ? what : what | reconfig::kShape);
}

XBENCH_API void set_pack_layout(PackLayout layout) { trap<Trap::kSetPackLayout>(layout); }

}  // namespace xbench::compute
