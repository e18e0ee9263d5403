// Sums and maxima along a tile's rows or columns, or over all of it. AVG is SUM: the scaler tile does the dividing.
#pragma once

#include "api/compute/common.h"

// Older kernels leave the template arguments to two defines.
#if defined(REDUCE_OP) && defined(REDUCE_DIM)
#define XBENCH_REDUCTION template <PoolType kType = REDUCE_OP, ReduceDim kAlong = REDUCE_DIM, bool = DST_ACCUM_MODE>
#else
#define XBENCH_REDUCTION template <PoolType kType, ReduceDim kAlong, bool = DST_ACCUM_MODE>
#endif

namespace ckernel {

// Until reduce_uninit, the packer zeroes all but the reduction's column, row or value.
XBENCH_REDUCTION XBENCH_API void reduce_init(uint32_t, uint32_t, uint32_t, XBENCH_LINE) {
    using namespace xbench::compute;
    init<reduce_mode<kType>(kAlong)>();
    llk_pack_reduce_mask_config<kAlong>();
}

XBENCH_REDUCTION XBENCH_API void reduce_tile(uint32_t cb, uint32_t scaler_cb, uint32_t tile, uint32_t scaler,
                                             uint32_t to) {
    using namespace xbench::compute;
    operate<reduce_mode<kType>(kAlong)>(cb, scaler_cb, tile, scaler, to);
}

XBENCH_REDUCTION XBENCH_API void reduce_block(uint32_t cb, uint32_t scaler_cb, uint32_t tile, uint32_t scaler,
                                              uint32_t to, uint32_t count) {
    for (uint32_t i = 0; i < count; ++i) reduce_tile<kType, kAlong>(cb, scaler_cb, tile + i, scaler, to + i);
}

// Math's half of reduce_tile. The second argument, the tile's shape, is taken from its CB.
template <PoolType kType, ReduceDim kAlong, bool kWide = DST_ACCUM_MODE, typename Shape = uint32_t>
XBENCH_API void reduce_tile_math(uint32_t to, const Shape& shape = {}) {
    llk_math_reduce<kType, kAlong, kWide, MATH_FIDELITY>(to, shape);
}

XBENCH_API void reduce_uninit(uint32_t = 0) { llk_pack_reduce_mask_clear(); }

}  // namespace ckernel

#undef XBENCH_REDUCTION
