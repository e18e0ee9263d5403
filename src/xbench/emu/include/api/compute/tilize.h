// Between tiles and row-major blocks that are 32 rows high and `width` tiles wide. These calls take and release the
// tile registers themselves, except for pack_untilize_dest.
#pragma once

#include "api/compute/tile_move_copy.h"

namespace ckernel {

template <bool = DST_ACCUM_MODE>
XBENCH_API void tilize_init(uint32_t, uint32_t width, uint32_t) {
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

// These take the same modelled time as the plain calls, which they are for a block of one tile.
XBENCH_API void fast_tilize_init(uint32_t, uint32_t width, uint32_t) {
    using namespace xbench::compute;
    init<Mode{Family::kTilize}>(width > 1 ? kThroughBfloat16 : 0, width);
    set_pack_layout(PackLayout::kTilize);
}
XBENCH_API void fast_tilize_init_with_dt(uint32_t in_cb, uint32_t width, uint32_t out_cb) {
    reconfig_data_format(in_cb, in_cb);
    fast_tilize_init(in_cb, width, out_cb);
}
XBENCH_API void fast_tilize_block(uint32_t in_cb, uint32_t width, uint32_t out_cb, uint32_t first_tile = 0,
                                  uint32_t first_page = 0) {
    tilize_block(in_cb, width, out_cb, first_tile, first_page);
}
XBENCH_API void fast_tilize_uninit(uint32_t in_cb, uint32_t out_cb, uint32_t = 0) { tilize_uninit(in_cb, out_cb); }

XBENCH_API void untilize_init(uint32_t) {
    using namespace xbench::compute;
    init<Mode{Family::kUntilize}>();
}

template <uint32_t kStep = 1, bool = DST_ACCUM_MODE>
XBENCH_API void untilize_block(uint32_t in_cb, uint32_t width, uint32_t out_cb) {
    xbench::trap<xbench::compute::Trap::kUntilize>(in_cb, width, out_cb);
}

XBENCH_API void untilize_uninit(uint32_t) { xbench::compute::init<xbench::compute::Mode{}>(); }

// The packer untilizes kPart tiles at a time, into a block that is kWidth wide.
template <uint32_t kPart = 8, uint32_t kWidth = kPart>
XBENCH_API void pack_untilize_dest_init(uint32_t out_cb) {
    static_assert(kWidth % kPart == 0, "a block is a whole number of parts wide");
    pack_reconfig_data_format(out_cb);
    xbench::compute::set_pack_layout(xbench::compute::PackLayout::kRows);
}

template <uint32_t kPart = 8, uint32_t kWidth = kPart>
XBENCH_API void pack_untilize_dest(uint32_t out_cb, uint32_t rows = 1, uint32_t part = 0, uint32_t from = 0) {
    for (uint32_t i = 0; i < rows * kPart; ++i) {
        xbench::trap<xbench::compute::Trap::kPackRows>(from + i, out_cb, i / kPart, part * kPart + i % kPart, kWidth);
    }
}

template <uint32_t kPart = 8, uint32_t kWidth = kPart, bool = DST_ACCUM_MODE>
XBENCH_API void pack_untilize_init(uint32_t in_cb, uint32_t out_cb) {
    copy_init(in_cb);
    pack_untilize_dest_init<kPart, kWidth>(out_cb);
}

// As in tt-metal, each of `repeats` passes reads the same tiles and writes the same rows.
template <uint32_t kPart = 8, uint32_t kWidth = kPart, bool = DST_ACCUM_MODE>
XBENCH_API void pack_untilize_block(uint32_t in_cb, uint32_t repeats, uint32_t out_cb, uint32_t part = 0) {
    for (uint32_t pass = 0; pass < repeats; ++pass) {
        tile_regs_acquire();
        copy_block(in_cb, 0, 0, kPart);
        tile_regs_commit();
        tile_regs_wait();
        pack_untilize_dest<kPart, kWidth>(out_cb, 1, part);
        tile_regs_release();
    }
}

template <bool = DST_ACCUM_MODE>
XBENCH_API void pack_untilize_uninit(uint32_t out_cb) {
    pack_reconfig_data_format(out_cb);
    pack_init(out_cb);
}

}  // namespace ckernel
