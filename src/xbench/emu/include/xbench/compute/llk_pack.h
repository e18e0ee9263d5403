// The packer's LLK calls.
#pragma once

#include "xbench/compute/llk_unpack.h"

template <PackMode kMode = PackMode::Default, bool kZeros = false, auto...>
XBENCH_API void llk_pack_init(uint32_t, uint32_t tiles_a_call = 1, uint32_t = 0) {
    using namespace xbench::compute;
    if (kZeros || kMode == PackMode::Untilize || tiles_a_call != 1)
        xbench::trap<Trap::kUnsupported>("llk_pack_init for zeros, for untilizing or for several tiles a call");
    set_pack_layout(kMode == PackMode::Tilize ? PackLayout::kTilize : PackLayout::kTiles);
}

// In order, tiles go to one page after another from the last push, whatever `page` says.
template <bool, bool kOutOfOrder = false, PackMode = PackMode::Default>
XBENCH_API void llk_pack(uint32_t from, uint32_t cb, uint32_t page = 0) {
    xbench::trap<xbench::compute::Trap::kPack>(from, cb, kOutOfOrder ? page : xbench::compute::kNextPage);
}
template <bool kWide, bool kOutOfOrder = false, PackMode = PackMode::Default>
XBENCH_API void llk_matmul_pack(uint32_t from, uint32_t cb, uint32_t count, uint32_t page = 0) {
    for (uint32_t i = 0; i < count; ++i) llk_pack<kWide, kOutOfOrder>(from + i, cb, page);
}

// The packer untilizes kPart tiles at a time, into a block that is kWidth wide. A narrow row has kValues of a tile's.
#define XBENCH_UNTILIZING                                                                      \
    uint32_t kPart = 8, uint32_t kWidth = kPart, bool kDiagonal = false, bool kNarrow = false, \
             uint32_t kValues = TILE_C_DIM

template <XBENCH_UNTILIZING, bool = false>
XBENCH_API void llk_pack_untilize_init(uint32_t) {
    static_assert(kWidth % kPart == 0, "a block is a whole number of parts wide");
    xbench::compute::set_pack_layout(xbench::compute::PackLayout::kRows);
}
template <XBENCH_UNTILIZING, uint32_t kFirst = 0, bool kDense = false>
XBENCH_API void llk_pack_untilize(uint32_t rows, uint32_t cb, uint32_t part = 0, uint32_t from = 0) {
    using xbench::compute::Trap;
    if (kDiagonal || kDense) xbench::trap<Trap::kUnsupported>("untilizing a diagonal or dense tiles");
    for (uint32_t i = 0; i < rows * kPart; ++i) {
        xbench::trap<Trap::kPackRows>(kFirst + from + i, cb, i / kPart * kWidth, part * kPart + i % kPart, kWidth,
                                      kNarrow ? kValues : 0);
    }
}
XBENCH_IDLE(llk_pack_untilize_uninit)

XBENCH_RECONFIG_ONE(llk_pack_reconfig_data_format, kPacker, kBoth)
template <auto...>
XBENCH_API void llk_pack_hw_configure(uint32_t cb) {
    llk_pack_reconfig_data_format(cb);
}
XBENCH_API void llk_pack_reconfig_l1_acc(uint32_t enable) {
    xbench::trap<xbench::compute::Trap::kSetL1Accumulate>(enable);
}
XBENCH_API void llk_pack_relu_config(const ReluConfig& config) {
    xbench::trap<xbench::compute::Trap::kSetRelu>(config.get_mode(), config.get_threshold());
}

// Until the mask is cleared, the packer zeroes all but the reduction's column, row or value.
template <ReduceDim kAlong, PackMode = PackMode::Default>
XBENCH_API void llk_pack_reduce_mask_config(uint32_t = 0) {
    xbench::trap<xbench::compute::Trap::kSetPackMask>(xbench::compute::kept_by(kAlong));
}
XBENCH_API void llk_pack_reduce_mask_clear() {
    xbench::trap<xbench::compute::Trap::kSetPackMask>(xbench::compute::Axis::kNone);
}

XBENCH_API void llk_packer_wait_for_math_done() { xbench::trap<xbench::compute::Trap::kWait>(); }
template <bool = DST_ACCUM_MODE>
XBENCH_API void llk_pack_dest_section_done() {
    xbench::trap<xbench::compute::Trap::kRelease>();
}

template <bool... kOptions>
XBENCH_API void llk_wait_for_free_tiles(int32_t cb, int32_t pages) {
    cb_reserve_back(cb, pages);
}
template <bool... kOptions>
XBENCH_API void llk_push_tiles(int32_t cb, int32_t pages) {
    cb_push_back(cb, pages);
}

XBENCH_IDLE(llk_pack_dest_init)
XBENCH_IDLE(llk_init_packer_dest_offset_registers)
XBENCH_IDLE(llk_pack_wait_fp32_dest_acc)
XBENCH_IDLE(llk_pack_dummy)

XBENCH_LACKS(get_output_tile_address)
XBENCH_LACKS(get_cb_tiles_received_ptr)
XBENCH_LACKS(get_cb_tiles_acked_ptr)
XBENCH_LACKS(llk_push_to_brisc)
XBENCH_LACKS(llk_pack_rows_init)
XBENCH_LACKS(llk_pack_rows)
XBENCH_LACKS(llk_pack_rows_uninit)

// Behind api/compute/experimental/2_0, whose operands are addresses and not CBs.
XBENCH_LACKS(llk_pack_impl)
XBENCH_LACKS(llk_pack_init_impl)
XBENCH_LACKS(llk_pack_reduce_mask_config_impl)
XBENCH_LACKS(llk_pack_untilize_impl)
XBENCH_LACKS(llk_pack_untilize_init_impl)
XBENCH_LACKS(llk_pack_untilize_uninit_impl)
