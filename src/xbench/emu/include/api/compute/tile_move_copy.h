// From a CB to tile registers.
#pragma once

#include "api/compute/common.h"

namespace ckernel {

template <bool = DST_ACCUM_MODE>
XBENCH_API void copy_init(uint32_t, uint32_t transpose_faces = 0, uint32_t transpose_within_faces = 0) {
    using namespace xbench::compute;
    init<Mode{Family::kCopy}>((transpose_faces ? kTransposeFaces : 0) |
                              (transpose_within_faces ? kTransposeWithinFaces : 0));
}

template <bool = DST_ACCUM_MODE>
XBENCH_API void copy_tile(uint32_t cb, uint32_t tile, uint32_t to) {
    using namespace xbench::compute;
    run<Trap::kLoad, Mode{Family::kCopy}>(cb, tile, to);
}

template <bool = DST_ACCUM_MODE>
XBENCH_API void copy_block(uint32_t cb, uint32_t tile, uint32_t to, uint32_t count) {
    for (uint32_t i = 0; i < count; ++i) copy_tile(cb, tile + i, to + i);
}

// Older names.
XBENCH_API void copy_tile_init(uint32_t cb) { copy_init(cb); }
XBENCH_API void copy_tile_to_dst_init_short(uint32_t cb, uint32_t transpose_faces = 0,
                                            uint32_t transpose_within_faces = 0) {
    copy_init(cb, transpose_faces, transpose_within_faces);
}
XBENCH_API void copy_tile_to_dst_init_short_with_dt(uint32_t old_cb, uint32_t cb, uint32_t transpose_faces = 0) {
    reconfig_data_format_srca(old_cb, cb);
    copy_init(cb, transpose_faces);
}
XBENCH_API void copy_block_matmul_partials(uint32_t cb, uint32_t tile, uint32_t to, uint32_t count) {
    copy_block(cb, tile, to, count);
}
XBENCH_API void unary_op_init_common(uint32_t in_cb, uint32_t out_cb) {
    compute_kernel_hw_startup(in_cb, out_cb);
    copy_init(in_cb);
}
XBENCH_API void init_sfpu(uint32_t in_cb, uint32_t out_cb) { unary_op_init_common(in_cb, out_cb); }

}  // namespace ckernel
