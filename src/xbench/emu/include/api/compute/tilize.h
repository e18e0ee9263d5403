// Between tiles and row-major blocks that are one tile high and `width` tiles wide, by way of the unpacker. These calls
// take and release the tile registers themselves.
#pragma once

#include "api/compute/pack_untilize.h"

namespace ckernel {

template <bool = DST_ACCUM_MODE>
XBENCH_API void tilize_init(uint32_t, uint32_t width, uint32_t, XBENCH_LINE) {
    using namespace xbench::compute;
    init<Mode{Family::kTilize}>(0, width);
    set_pack_layout(PackLayout::kTilize);
}

template <bool = DST_ACCUM_MODE>
XBENCH_API void tilize_init_short_with_dt(uint32_t old_cb, uint32_t in_cb, uint32_t width, uint32_t out_cb) {
    reconfig_data_format_srca(old_cb, in_cb);
    tilize_init(in_cb, width, out_cb);
}

template <bool = DST_ACCUM_MODE>
XBENCH_API void tilize_block(uint32_t in_cb, uint32_t width, uint32_t out_cb, uint32_t first_tile = 0,
                             uint32_t first_page = 0) {
    xbench::trap<xbench::compute::Trap::kTilize>(in_cb, width, out_cb, first_tile, first_page);
}

XBENCH_API void tilize_uninit(uint32_t, uint32_t out_cb) {
    xbench::compute::init<xbench::compute::Mode{}>();
    pack_init(out_cb);
}

// For a block of one tile these are the plain calls.
template <bool = DST_ACCUM_MODE>
XBENCH_API void fast_tilize_init(uint32_t, uint32_t width, uint32_t, XBENCH_LINE) {
    using namespace xbench::compute;
    init<Mode{Family::kTilize}>(width > 1 ? kFast : 0, width);
    set_pack_layout(PackLayout::kTilize);
}
template <bool = DST_ACCUM_MODE>
XBENCH_API void fast_tilize_init_skip_remap(uint32_t in_cb, uint32_t width, uint32_t out_cb, XBENCH_LINE) {
    fast_tilize_init(in_cb, width, out_cb);
}
template <bool = DST_ACCUM_MODE>
XBENCH_API void fast_tilize_init_with_dt(uint32_t in_cb, uint32_t width, uint32_t out_cb) {
    reconfig_data_format(in_cb, in_cb);
    fast_tilize_init(in_cb, width, out_cb);
}
template <bool = DST_ACCUM_MODE>
XBENCH_API void fast_tilize_init_with_dt_skip_remap(uint32_t in_cb, uint32_t width, uint32_t out_cb) {
    fast_tilize_init_with_dt(in_cb, width, out_cb);
}
template <bool = DST_ACCUM_MODE>
XBENCH_API void fast_tilize_block(uint32_t in_cb, uint32_t width, uint32_t out_cb, uint32_t first_tile = 0,
                                  uint32_t first_page = 0) {
    tilize_block(in_cb, width, out_cb, first_tile, first_page);
}
template <bool = DST_ACCUM_MODE>
XBENCH_API void fast_tilize_uninit(uint32_t in_cb, uint32_t out_cb, uint32_t) {
    tilize_uninit(in_cb, out_cb);
}
XBENCH_DROPPED void fast_tilize_uninit(uint32_t in_cb, uint32_t out_cb) { tilize_uninit(in_cb, out_cb); }

// Pooling's way of tilizing as it reduces.
XBENCH_LACKS(tilizeA_B_reduce_init)
XBENCH_LACKS(unpack_tilizeA_B_block)
XBENCH_LACKS(unpack_tilizeA_B_uninit)

template <bool = DST_ACCUM_MODE>
XBENCH_API void untilize_init(uint32_t, XBENCH_LINE) {
    using namespace xbench::compute;
    init<Mode{Family::kUntilize}>();
}

template <uint32_t kStep = 1, bool = DST_ACCUM_MODE>
XBENCH_API void untilize_block(uint32_t in_cb, uint32_t width, uint32_t out_cb) {
    xbench::trap<xbench::compute::Trap::kUntilize>(in_cb, width, out_cb);
}

XBENCH_API void untilize_uninit(uint32_t) { xbench::compute::init<xbench::compute::Mode{}>(); }

}  // namespace ckernel
