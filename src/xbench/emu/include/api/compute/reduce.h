// Sums and maxima along a tile's rows or columns, or over all of it. AVG is SUM: the scaler tile does the dividing.
#pragma once

#include "api/compute/common.h"

namespace xbench::compute {

template <PoolType kType>
constexpr Mode reduce_mode(ReduceDim along) {
    static_assert(kType != PoolType::MIN, "the matrix unit cannot reduce with PoolType::MIN");
    const Axis kept = along == ReduceDim::REDUCE_ROW   ? Axis::kColumn
                      : along == ReduceDim::REDUCE_COL ? Axis::kRow
                                                       : Axis::kScalar;
    return {Family::kReduce, kType == PoolType::MAX ? Operator::kMax : Operator::kAdd, kept};
}

}  // namespace xbench::compute

// Older kernels leave the template arguments to two defines.
#if defined(REDUCE_OP) && defined(REDUCE_DIM)
#define XBENCH_REDUCTION template <PoolType kType = REDUCE_OP, ReduceDim kAlong = REDUCE_DIM, bool = DST_ACCUM_MODE>
#else
#define XBENCH_REDUCTION template <PoolType kType, ReduceDim kAlong, bool = DST_ACCUM_MODE>
#endif

namespace ckernel {

// Until reduce_uninit, the packer zeroes all but the reduction's column, row or value.
XBENCH_REDUCTION XBENCH_API void reduce_init(uint32_t, uint32_t, uint32_t) {
    using namespace xbench::compute;
    constexpr Mode mode = reduce_mode<kType>(kAlong);
    init<mode>();
    xbench::trap<Trap::kSetPackMask>(mode.axis);
}

XBENCH_REDUCTION XBENCH_API void reduce_tile(uint32_t cb, uint32_t scaler_cb, uint32_t tile, uint32_t scaler,
                                             uint32_t to) {
    using namespace xbench::compute;
    run<Trap::kReduce, reduce_mode<kType>(kAlong)>(cb, scaler_cb, tile, scaler, to);
}

XBENCH_REDUCTION XBENCH_API void reduce_block(uint32_t cb, uint32_t scaler_cb, uint32_t tile, uint32_t scaler,
                                              uint32_t to, uint32_t count) {
    for (uint32_t i = 0; i < count; ++i) reduce_tile<kType, kAlong>(cb, scaler_cb, tile + i, scaler, to + i);
}

XBENCH_API void reduce_uninit(uint32_t = 0) {
    xbench::trap<xbench::compute::Trap::kSetPackMask>(xbench::compute::Axis::kNone);
}

}  // namespace ckernel

#undef XBENCH_REDUCTION
