// Starting up, the tile registers, and reading a CB's values.
#pragma once

#include "api/compute/common_globals.h"
#include "api/compute/pack.h"
#include "api/compute/reconfig_data_format.h"

#ifdef XBENCH_TT_METAL
#include <api/compute/sentinel/compute_kernel_sentinel.h>
#include <llk_math_eltwise_unary_sfpu_init.h>
#endif

namespace ckernel {

template <SrcOrder kOrder = SrcOrder::Regular>
XBENCH_API void compute_kernel_hw_startup(uint32_t in0_cb, uint32_t in1_cb, uint32_t out_cb) {
    using namespace xbench::compute;
    constexpr bool reversed = kOrder == SrcOrder::Reverse;
    constexpr uint32_t options = (DST_ACCUM_MODE ? config::kWide : 0) | (XBENCH_FULL_SYNC ? config::kFullSync : 0) |
                                 (XBENCH_PRECISE_BLOCK_FLOATS ? config::kPreciseBlockFloats : 0);
    constexpr uint64_t to_dest = XBENCH_UNPACK_TO_DEST;
    xbench::trap<Trap::kStartup>(reversed ? in1_cb : in0_cb, reversed ? in0_cb : in1_cb, out_cb, options, to_dest,
                                 to_dest >> 32);
}
XBENCH_API void compute_kernel_hw_startup(uint32_t in_cb, uint32_t out_cb) {
    compute_kernel_hw_startup(in_cb, in_cb, out_cb);
}

XBENCH_API void enable_fp32_dest_acc() { llk_math_set_fp32_dest_acc(true); }
XBENCH_API void disable_fp32_dest_acc() { llk_math_set_fp32_dest_acc(false); }
template <bool kWide>
XBENCH_API void set_fp32_dest_acc() {
    if (kWide != DST_ACCUM_MODE) llk_math_set_fp32_dest_acc(kWide);
}
template <bool kWide>
XBENCH_API void restore_fp32_dest_acc() {
    if (kWide != DST_ACCUM_MODE) llk_math_set_fp32_dest_acc(DST_ACCUM_MODE);
}

XBENCH_API void tile_regs_acquire() { llk_math_wait_for_dest_available(); }
template <bool = DST_ACCUM_MODE>
XBENCH_API void tile_regs_commit() {
    llk_math_dest_section_done();
}
XBENCH_API void tile_regs_wait() { llk_packer_wait_for_math_done(); }
template <bool = DST_ACCUM_MODE>
XBENCH_API void tile_regs_release() {
    llk_pack_dest_section_done();
}

XBENCH_API void acquire_dst() {
    tile_regs_acquire();
    tile_regs_wait();
}
template <bool = DST_ACCUM_MODE>
XBENCH_API void release_dst() {
    tile_regs_commit();
    tile_regs_release();
}

// Kernels also call these as ckernel's.
using ::cb_pop_front, ::cb_push_back, ::cb_reserve_back, ::cb_wait_front;

XBENCH_API uint32_t get_tile_address(uint32_t cb, uint32_t tile) {
    return xbench::fifo(cb).fifo_rd_ptr + tile * xbench::fifo(cb).fifo_page_size;
}
XBENCH_API uint32_t get_tile_l1_byte_address(uint32_t cb, uint32_t tile) { return get_tile_address(cb, tile); }
XBENCH_API uint32_t read_tile_value(uint32_t cb, uint32_t tile, uint32_t word) {
    return reinterpret_cast<volatile uint32_t*>(get_tile_address(cb, tile))[word];
}

}  // namespace ckernel
