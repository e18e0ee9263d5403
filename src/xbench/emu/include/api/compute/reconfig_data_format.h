// Setting the unpackers and the packer for another CB's format. Given the old CB too, a call does nothing if the two
// agree.
#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

#define XBENCH_RECONFIG(stem, suffix)                                                                       \
    XBENCH_RECONFIG_ONE(stem##_srca##suffix, kSrcA)                                                         \
    XBENCH_RECONFIG_ONE(stem##_srcb##suffix, kSrcB)                                                         \
    template <SrcOrder kOrder = SrcOrder::Regular>                                                          \
    XBENCH_API void stem##suffix(uint32_t old_cb0, uint32_t cb0, uint32_t old_cb1, uint32_t cb1) {          \
        using xbench::compute::Port;                                                                        \
        xbench::compute::set_format(kOrder == SrcOrder::Regular ? Port::kSrcA : Port::kSrcB, cb0, old_cb0); \
        xbench::compute::set_format(kOrder == SrcOrder::Regular ? Port::kSrcB : Port::kSrcA, cb1, old_cb1); \
    }                                                                                                       \
    template <SrcOrder kOrder = SrcOrder::Regular>                                                          \
    XBENCH_API void stem##suffix(uint32_t cb0, uint32_t cb1) {                                              \
        stem##suffix<kOrder>(xbench::compute::kNoCb, cb0, xbench::compute::kNoCb, cb1);                     \
    }

// The three differ only for integer arithmetic, which the emulator lacks, and in whether they set the tile's shape.
XBENCH_RECONFIG(reconfig_data_format, )
XBENCH_RECONFIG(reconfig_data_format, _skip_int8)
XBENCH_RECONFIG(reconfig_full_operand, )
XBENCH_RECONFIG_ONE(pack_reconfig_data_format, kPacker)

// A tile is always unpacked in its own CB's shape.
XBENCH_IDLE(reconfig_tile_shape)
XBENCH_IDLE(reconfig_tile_shape_srca)
XBENCH_IDLE(reconfig_tile_shape_srcb)

#undef XBENCH_RECONFIG

}  // namespace ckernel
