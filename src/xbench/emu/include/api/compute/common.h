// Starting up, the tile registers, and reading a CB's values.
#pragma once

#include "api/compute/common_globals.h"
#include "api/compute/pack.h"
#include "api/compute/reconfig_data_format.h"

namespace ckernel {

template <SrcOrder kOrder = SrcOrder::Regular>
XBENCH_API void compute_kernel_hw_startup(uint32_t in0_cb, uint32_t in1_cb, uint32_t out_cb) {
    constexpr bool reversed = kOrder == SrcOrder::Reverse;
    constexpr uint32_t phases = XBENCH_FIDELITY ? XBENCH_FIDELITY : 1;
    xbench::trap<xbench::compute::Trap::kStartup>(reversed ? in1_cb : in0_cb, reversed ? in0_cb : in1_cb, out_cb,
                                                  phases, DST_ACCUM_MODE, XBENCH_FULL_SYNC);
}
XBENCH_API void compute_kernel_hw_startup(uint32_t in_cb, uint32_t out_cb) {
    compute_kernel_hw_startup(in_cb, in_cb, out_cb);
}

XBENCH_API void tile_regs_acquire() { xbench::trap<xbench::compute::Trap::kAcquire>(); }
XBENCH_API void tile_regs_commit() { xbench::trap<xbench::compute::Trap::kCommit>(); }
XBENCH_API void tile_regs_wait() { xbench::trap<xbench::compute::Trap::kWait>(); }
XBENCH_API void tile_regs_release() { xbench::trap<xbench::compute::Trap::kRelease>(); }

XBENCH_API void acquire_dst() {
    tile_regs_acquire();
    tile_regs_wait();
}
XBENCH_API void release_dst() {
    tile_regs_commit();
    tile_regs_release();
}

XBENCH_API uint32_t get_tile_address(uint32_t cb, uint32_t tile) {
    const auto* fifo = reinterpret_cast<const xbench::abi::CbInterface*>(xbench::look_up<xbench::Trap::kCbAddress>(cb));
    return fifo->fifo_rd_ptr + tile * fifo->fifo_page_size;
}
XBENCH_API uint32_t read_tile_value(uint32_t cb, uint32_t tile, uint32_t word) {
    return reinterpret_cast<volatile uint32_t*>(get_tile_address(cb, tile))[word];
}

}  // namespace ckernel
