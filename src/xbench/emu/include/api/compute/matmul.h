// Matrix products, which add into tile registers. `transpose` transposes each tile of the second operand.
#pragma once

#include "api/compute/common.h"

#ifndef MM_THROTTLE
#define MM_THROTTLE 0
#endif

namespace ckernel {

XBENCH_API void matmul_block_init(uint32_t, uint32_t, uint32_t transpose = 0, uint32_t columns = 1, uint32_t rows = 1,
                                  uint32_t depth = 1, XBENCH_LINE) {
    using namespace xbench::compute;
    init<kMatmul>(transposing(transpose, transpose), columns, rows, depth);
}

// One step along the inner dimension. `depth` is only the distance between the first operand's rows, and it is the
// init's `transpose` that counts.
XBENCH_API void matmul_block(uint32_t cb0, uint32_t cb1, uint32_t tile0, uint32_t tile1, uint32_t to, uint32_t,
                             uint32_t columns, uint32_t rows, uint32_t depth, XBENCH_LINE) {
    using namespace xbench::compute;
    operate<kMatmul>(cb0, cb1, tile0, tile1, to, block(rows, columns), depth);
}

// Math's half of that. The emulator's chip is never throttled.
XBENCH_API void matmul_block_math_dynamic_throttle(uint32_t, uint32_t, uint32_t to, uint32_t, uint32_t, uint32_t) {
    llk_math_matmul<MATH_FIDELITY>(to);
}

XBENCH_API void matmul_init(uint32_t cb0, uint32_t cb1, uint32_t transpose = 0, XBENCH_LINE) {
    matmul_block_init(cb0, cb1, transpose);
}
XBENCH_API void matmul_tiles(uint32_t cb0, uint32_t cb1, uint32_t tile0, uint32_t tile1, uint32_t to) {
    matmul_block(cb0, cb1, tile0, tile1, to, 0, 1, 1, 1);
}

// These chips have nothing to undo.
XBENCH_API void mm_uninit(uint32_t, uint32_t) {}

XBENCH_DROPPED void matmul_tiles(uint32_t cb0, uint32_t cb1, uint32_t tile0, uint32_t tile1, uint32_t to, uint32_t) {
    matmul_tiles(cb0, cb1, tile0, tile1, to);
}
XBENCH_DROPPED void mm_block_init_short(uint32_t cb0, uint32_t cb1, uint32_t transpose = 0, uint32_t columns = 1,
                                        uint32_t rows = 1, uint32_t depth = 1) {
    matmul_block_init(cb0, cb1, transpose, columns, rows, depth);
}
XBENCH_DROPPED void mm_block_init_short_with_dt(uint32_t cb0, uint32_t cb1, uint32_t old_cb1, uint32_t transpose = 0,
                                                uint32_t columns = 1, uint32_t rows = 1, uint32_t depth = 1) {
    reconfig_data_format_srca(old_cb1, cb1);
    matmul_block_init(cb0, cb1, transpose, columns, rows, depth);
}
XBENCH_DROPPED void mm_block_init(uint32_t cb0, uint32_t cb1, uint32_t out_cb, uint32_t transpose = 0,
                                  uint32_t columns = 1, uint32_t rows = 1, uint32_t depth = 1) {
    compute_kernel_hw_startup<SrcOrder::Reverse>(cb0, cb1, out_cb);
    matmul_block_init(cb0, cb1, transpose, columns, rows, depth);
}
XBENCH_DROPPED void mm_init_short(uint32_t cb0, uint32_t cb1, uint32_t transpose = 0) {
    matmul_init(cb0, cb1, transpose);
}
XBENCH_DROPPED void mm_init_short_with_dt(uint32_t cb0, uint32_t cb1, uint32_t old_cb1, uint32_t transpose = 0) {
    mm_block_init_short_with_dt(cb0, cb1, old_cb1, transpose);
}
XBENCH_DROPPED void mm_init(uint32_t cb0, uint32_t cb1, uint32_t out_cb, uint32_t transpose = 0) {
    mm_block_init(cb0, cb1, out_cb, transpose);
}

}  // namespace ckernel
