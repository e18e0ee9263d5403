// Transposing a tile, on its way from a CB or in a tile register.
#pragma once

#include "api/compute/common.h"

namespace ckernel {

template <bool = DST_ACCUM_MODE>
XBENCH_API void transpose_init(uint32_t, XBENCH_LINE) {
    using namespace xbench::compute;
    init<Mode{Family::kTranspose}>(kTransposeBoth);
}

template <bool = DST_ACCUM_MODE>
XBENCH_API void transpose_tile(uint32_t cb, uint32_t tile, uint32_t to) {
    using namespace xbench::compute;
    operate<Mode{Family::kTranspose}>(cb, 0, tile, 0, to);
}

template <bool = DST_ACCUM_MODE>
XBENCH_API void transpose_block(uint32_t cb, uint32_t tile, uint32_t to, uint32_t count) {
    for (uint32_t i = 0; i < count; ++i) transpose_tile(cb, tile + i, to + i);
}

template <bool kWide = false, bool kFaces = true>
XBENCH_API void transpose_dest_init(uint32_t = 0) {
    llk_math_transpose_dest_init<kFaces, kWide>();
}

template <bool kWide = false, bool kFaces = true>
XBENCH_API void transpose_dest(uint32_t held) {
    llk_math_transpose_dest<kFaces, kWide>(held);
}

XBENCH_DROPPED void transpose_wh_init_short(uint32_t cb) { transpose_init(cb); }
XBENCH_DROPPED void transpose_wh_init(uint32_t in_cb, uint32_t out_cb) {
    compute_kernel_hw_startup(in_cb, out_cb);
    transpose_init(in_cb);
}
XBENCH_DROPPED void transpose_wh_tile(uint32_t cb, uint32_t tile, uint32_t to) { transpose_tile(cb, tile, to); }

}  // namespace ckernel
