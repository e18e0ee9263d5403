// Matrix products, which add into tile registers. `transpose` transposes each tile of the second operand.
#pragma once

#include "api/compute/common.h"

namespace ckernel {

XBENCH_API void matmul_block_init(uint32_t, uint32_t, uint32_t transpose = 0, uint32_t columns = 1, uint32_t rows = 1,
                                  uint32_t depth = 1) {
    using namespace xbench::compute;
    init<Mode{Family::kMatmul}>(transpose ? kTransposeFaces | kTransposeWithinFaces : 0, columns, rows, depth);
}

// One step along the inner dimension. `depth` is only the distance between the first operand's rows, and it is the
// init's `transpose` that counts.
XBENCH_API void matmul_block(uint32_t cb0, uint32_t cb1, uint32_t tile0, uint32_t tile1, uint32_t to, uint32_t,
                             uint32_t columns, uint32_t rows, uint32_t depth) {
    xbench::trap<xbench::compute::Trap::kMatmul>(cb0, cb1, tile0, tile1, to, columns, rows, depth);
}

XBENCH_API void matmul_init(uint32_t cb0, uint32_t cb1, uint32_t transpose = 0) {
    matmul_block_init(cb0, cb1, transpose);
}
XBENCH_API void matmul_tiles(uint32_t cb0, uint32_t cb1, uint32_t tile0, uint32_t tile1, uint32_t to,
                             uint32_t transpose = 0) {
    matmul_block(cb0, cb1, tile0, tile1, to, transpose, 1, 1, 1);
}

// Blackhole has nothing to undo.
XBENCH_API void mm_uninit(uint32_t, uint32_t) {}

// Older names.
XBENCH_API void mm_block_init_short(uint32_t cb0, uint32_t cb1, uint32_t transpose = 0, uint32_t columns = 1,
                                    uint32_t rows = 1, uint32_t depth = 1) {
    matmul_block_init(cb0, cb1, transpose, columns, rows, depth);
}
XBENCH_API void mm_block_init_short_with_dt(uint32_t cb0, uint32_t cb1, uint32_t old_cb1, uint32_t transpose = 0,
                                            uint32_t columns = 1, uint32_t rows = 1, uint32_t depth = 1) {
    reconfig_data_format_srca(old_cb1, cb1);
    matmul_block_init(cb0, cb1, transpose, columns, rows, depth);
}
XBENCH_API void mm_block_init(uint32_t cb0, uint32_t cb1, uint32_t out_cb, uint32_t transpose = 0, uint32_t columns = 1,
                              uint32_t rows = 1, uint32_t depth = 1) {
    compute_kernel_hw_startup<SrcOrder::Reverse>(cb0, cb1, out_cb);
    matmul_block_init(cb0, cb1, transpose, columns, rows, depth);
}
XBENCH_API void mm_init_short(uint32_t cb0, uint32_t cb1, uint32_t transpose = 0) { matmul_init(cb0, cb1, transpose); }
XBENCH_API void mm_init_short_with_dt(uint32_t cb0, uint32_t cb1, uint32_t old_cb1, uint32_t transpose = 0) {
    mm_block_init_short_with_dt(cb0, cb1, old_cb1, transpose);
}
XBENCH_API void mm_init(uint32_t cb0, uint32_t cb1, uint32_t out_cb, uint32_t transpose = 0) {
    mm_block_init(cb0, cb1, out_cb, transpose);
}

}  // namespace ckernel
