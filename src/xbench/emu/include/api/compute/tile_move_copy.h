// From a CB to tile registers.
#pragma once

#include "api/compute/common.h"

namespace ckernel {

template <bool = DST_ACCUM_MODE>
XBENCH_API void copy_init(uint32_t, uint32_t transpose_faces = 0, uint32_t transpose_within_faces = 0, XBENCH_LINE) {
    using namespace xbench::compute;
    init<kCopy>(transposing(transpose_faces, transpose_within_faces));
}

template <bool = DST_ACCUM_MODE>
XBENCH_API void copy_tile(uint32_t cb, uint32_t tile, uint32_t to) {
    xbench::compute::operate<xbench::compute::kCopy>(cb, 0, tile, 0, to);
}

template <bool = DST_ACCUM_MODE>
XBENCH_API void copy_block(uint32_t cb, uint32_t tile, uint32_t to, uint32_t count) {
    for (uint32_t i = 0; i < count; ++i) copy_tile(cb, tile + i, to + i);
}

XBENCH_API void dummy_unpack(uint32_t) {}

// Older names, which ttnn 0.81.1 still has.
template <bool = DST_ACCUM_MODE>
XBENCH_API void copy_tile_init(uint32_t cb, XBENCH_LINE) {
    copy_init(cb);
}
template <bool = DST_ACCUM_MODE>
XBENCH_API void copy_tile_to_dst_init_short(uint32_t cb, uint32_t transpose_faces = 0,
                                            uint32_t transpose_within_faces = 0, XBENCH_LINE) {
    copy_init(cb, transpose_faces, transpose_within_faces);
}
template <bool = DST_ACCUM_MODE>
XBENCH_API void copy_tile_to_dst_init_short_with_dt(uint32_t old_cb, uint32_t cb, uint32_t transpose_faces = 0) {
    reconfig_data_format_srca(old_cb, cb);
    copy_init(cb, transpose_faces);
}
template <bool = DST_ACCUM_MODE>
XBENCH_API void unary_op_init_common(uint32_t in_cb, uint32_t out_cb, XBENCH_LINE) {
    compute_kernel_hw_startup(in_cb, out_cb);
    copy_init(in_cb);
}
template <bool = DST_ACCUM_MODE>
XBENCH_API void init_sfpu(uint32_t in_cb, uint32_t out_cb, XBENCH_LINE) {
    unary_op_init_common(in_cb, out_cb);
}

XBENCH_DROPPED void copy_block_matmul_partials(uint32_t cb, uint32_t tile, uint32_t to, uint32_t count) {
    copy_block(cb, tile, to, count);
}

}  // namespace ckernel
