// Setting the unpackers and the packer for another CB's format. Given the old CB too, a call does nothing if the two
// agree.
#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

#define XBENCH_RECONFIG(stem, suffix, what)                                                        \
    XBENCH_RECONFIG_ONE(stem##_srca##suffix, kSrcA, what)                                          \
    XBENCH_RECONFIG_ONE(stem##_srcb##suffix, kSrcB, what)                                          \
    template <SrcOrder kOrder = SrcOrder::Regular>                                                 \
    XBENCH_API void stem##suffix(uint32_t old_cb0, uint32_t cb0, uint32_t old_cb1, uint32_t cb1) { \
        constexpr bool regular = kOrder == SrcOrder::Regular;                                      \
        stem##_srca##suffix(regular ? old_cb0 : old_cb1, regular ? cb0 : cb1);                     \
        stem##_srcb##suffix(regular ? old_cb1 : old_cb0, regular ? cb1 : cb0);                     \
    }                                                                                              \
    template <SrcOrder kOrder = SrcOrder::Regular>                                                 \
    XBENCH_API void stem##suffix(uint32_t cb0, uint32_t cb1) {                                     \
        stem##suffix<kOrder>(xbench::compute::kNoCb, cb0, xbench::compute::kNoCb, cb1);            \
    }

// The first two differ only for integer arithmetic, which the emulator lacks.
XBENCH_RECONFIG(reconfig_data_format, , kFormat)
XBENCH_RECONFIG(reconfig_data_format, _skip_int8, kFormat)
XBENCH_RECONFIG(reconfig_full_operand, , kBoth)
XBENCH_RECONFIG(reconfig_tile_shape, , kShape)
XBENCH_RECONFIG_ONE(pack_reconfig_data_format, kPacker, kBoth)

#undef XBENCH_RECONFIG

}  // namespace ckernel
