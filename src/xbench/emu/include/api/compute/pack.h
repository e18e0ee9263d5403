// From tile registers to a CB.
#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

XBENCH_API void pack_init(uint32_t cb, XBENCH_LINE) { llk_pack_init(cb); }

template <bool kOutOfOrder = false, bool kWide = DST_ACCUM_MODE>
XBENCH_API void pack_tile(uint32_t from, uint32_t cb, uint32_t page = 0) {
    llk_pack<kWide, kOutOfOrder>(from, cb, page);
}

template <bool kWide = DST_ACCUM_MODE>
XBENCH_API void pack_block(uint32_t from, uint32_t cb, uint32_t count) {
    llk_matmul_pack<kWide>(from, cb, count);
}

XBENCH_API void dummy_pack(uint32_t) {}
XBENCH_API void pack_reconfig_l1_acc(uint32_t enable) { llk_pack_reconfig_l1_acc(enable); }
XBENCH_API void pack_relu_config(const ReluConfig& config) { llk_pack_relu_config(config); }

XBENCH_DROPPED void pack_tile_block(uint32_t from, uint32_t cb, uint32_t count) { pack_block(from, cb, count); }
XBENCH_DROPPED void matmul_pack_tile(uint32_t from, uint32_t cb, uint32_t count) { pack_block(from, cb, count); }

}  // namespace ckernel

XBENCH_DROPPED void llk_pack_relu_config(ReluType type) { pack_relu_config(ReluConfig::from_packed(uint32_t(type))); }
