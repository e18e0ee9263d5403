// From tiles to row-major blocks, by way of the packer. It untilizes kPart tiles at a time, into a block that is kWidth
// wide. The `_block` calls take and release the tile registers themselves.
#pragma once

#include "api/compute/tile_move_copy.h"

namespace ckernel {

template <uint32_t kPart = 8, uint32_t kWidth = kPart, bool kNarrow = false, uint32_t kValues = TILE_C_DIM,
          bool... kOptions>
XBENCH_API void pack_untilize_dest_init(uint32_t out_cb, XBENCH_LINE) {
    pack_reconfig_data_format(out_cb);
    llk_pack_untilize_init<kPart, kWidth>(out_cb);
}

template <XBENCH_UNTILIZING, uint32_t kFirst = 0, bool kDense = false>
XBENCH_API void pack_untilize_dest(uint32_t out_cb, uint32_t rows = 1, uint32_t part = 0, uint32_t from = 0) {
    llk_pack_untilize<kPart, kWidth, kDiagonal, kNarrow, kValues, kFirst, kDense>(rows, out_cb, part, from);
}

template <uint32_t kPart = 8, uint32_t kWidth = kPart, bool = DST_ACCUM_MODE>
XBENCH_API void pack_untilize_init(uint32_t in_cb, uint32_t out_cb, XBENCH_LINE) {
    copy_init(in_cb);
    pack_untilize_dest_init<kPart, kWidth>(out_cb);
}
template <uint32_t kPart = 8, uint32_t kWidth = kPart, bool = DST_ACCUM_MODE>
XBENCH_API void pack_untilize_init_skip_remap(uint32_t in_cb, uint32_t out_cb, XBENCH_LINE) {
    pack_untilize_init<kPart, kWidth>(in_cb, out_cb);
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

// Blackhole's fast untilize, which kernel_lib picks. It takes a whole block, in parts that fit any tile registers.
template <uint32_t kWidth, bool = DST_ACCUM_MODE>
XBENCH_API void fast_untilize_init(uint32_t in_cb, uint32_t out_cb, XBENCH_LINE) {
    xbench::compute::init<xbench::compute::kCopy>(kWidth > 1 ? xbench::compute::kFast : 0);
    pack_untilize_dest_init<kWidth, kWidth>(out_cb);
}
template <uint32_t kWidth, bool = DST_ACCUM_MODE>
XBENCH_API void fast_untilize_init_skip_remap(uint32_t in_cb, uint32_t out_cb, XBENCH_LINE) {
    fast_untilize_init<kWidth>(in_cb, out_cb);
}

template <uint32_t kWidth, bool = DST_ACCUM_MODE>
XBENCH_API void fast_untilize_block(uint32_t in_cb, uint32_t out_cb, uint32_t first_tile = 0, uint32_t first_page = 0) {
    constexpr uint32_t kPart = 4;
    for (uint32_t done = 0; done < kWidth; done += kPart) {
        const uint32_t count = std::min(kPart, kWidth - done);
        tile_regs_acquire();
        copy_block(in_cb, first_tile + done, 0, count);
        tile_regs_commit();
        tile_regs_wait();
        for (uint32_t i = 0; i < count; ++i)
            xbench::trap<xbench::compute::Trap::kPackRows>(i, out_cb, first_page, done + i, kWidth, 0);
        tile_regs_release();
    }
}

template <uint32_t kWidth, bool = DST_ACCUM_MODE>
XBENCH_API void fast_untilize_uninit(uint32_t out_cb) {
    pack_untilize_uninit(out_cb);
}

}  // namespace ckernel
