// Adding, subtracting and multiplying tiles on the matrix unit, with broadcasts of the second operand.
#pragma once

#include "api/compute/common.h"

namespace ckernel {

template <bool kFullInit, EltwiseBinaryType kType>
XBENCH_API void binary_tiles_init(uint32_t, uint32_t, bool accumulate = false, XBENCH_LINE) {
    using namespace xbench::compute;
    init<binary_mode(kType)>((accumulate ? kAccumulate : 0) | (kFullInit ? 0 : kMathOnly));
}

template <EltwiseBinaryType kType, BroadcastType kAxis>
XBENCH_API void bcast_init(uint32_t, uint32_t, XBENCH_LINE) {
    xbench::compute::init<xbench::compute::binary_mode(kType, kAxis)>();
}

template <EltwiseBinaryType kType, BroadcastType kAxis, bool = DST_ACCUM_MODE>
XBENCH_API void any_tiles_bcast(uint32_t cb0, uint32_t cb1, uint32_t tile0, uint32_t tile1, uint32_t to,
                                uint32_t row = 0) {
    using namespace xbench::compute;
    operate<binary_mode(kType, kAxis)>(cb0, cb1, tile0, tile1, to, row);
}

namespace detail {

// One operand is the tile register itself.
template <EltwiseBinaryType kType, EltwiseBinaryReuseDestType kReuse>
XBENCH_API void binary_reuse_dest_init(uint32_t, XBENCH_LINE) {
    static_assert(kReuse != EltwiseBinaryReuseDestType::NONE, "say which operand the tile register is");
    xbench::compute::init<xbench::compute::binary_mode(kType, BroadcastType::NONE, kReuse)>();
}
template <EltwiseBinaryType kType, EltwiseBinaryReuseDestType kReuse, bool = DST_ACCUM_MODE>
XBENCH_API void binary_reuse_dest_tiles(uint32_t cb, uint32_t tile, uint32_t held) {
    using namespace xbench::compute;
    operate<binary_mode(kType, BroadcastType::NONE, kReuse)>(cb, cb, tile, tile, held, 0);
}

}  // namespace detail

// For example add_bcast_rows_init and add_tiles_bcast_rows, and the older names of that init.
#define XBENCH_BROADCAST(op, type, part, axis)                                                                       \
    XBENCH_API void op##_bcast_##part##_init(uint32_t cb0, uint32_t cb1, XBENCH_LINE) {                              \
        bcast_init<EltwiseBinaryType::type, BroadcastType::axis>(cb0, cb1);                                          \
    }                                                                                                                \
    template <bool = DST_ACCUM_MODE>                                                                                 \
    XBENCH_API void op##_tiles_bcast_##part(uint32_t cb0, uint32_t cb1, uint32_t tile0, uint32_t tile1, uint32_t to, \
                                            uint32_t row = 0) {                                                      \
        any_tiles_bcast<EltwiseBinaryType::type, BroadcastType::axis>(cb0, cb1, tile0, tile1, to, row);              \
    }                                                                                                                \
    XBENCH_DROPPED void op##_bcast_##part##_init_short(uint32_t cb0, uint32_t cb1) {                                 \
        op##_bcast_##part##_init(cb0, cb1);                                                                          \
    }                                                                                                                \
    XBENCH_DROPPED void op##_tiles_bcast_##part##_init_short(uint32_t cb0, uint32_t cb1) {                           \
        op##_bcast_##part##_init(cb0, cb1);                                                                          \
    }

// For example add_init, add_tiles, add_block, add_reuse_dest_init, add_reuse_dest_tiles and add_tiles_bcast, and the
// older add_tiles_init.
#define XBENCH_BINARY(op, type)                                                                               \
    XBENCH_API void op##_init(uint32_t cb0, uint32_t cb1, bool accumulate = false, XBENCH_LINE) {             \
        binary_tiles_init<true, EltwiseBinaryType::type>(cb0, cb1, accumulate);                               \
    }                                                                                                         \
    template <BroadcastType kAxis, bool = DST_ACCUM_MODE>                                                     \
    XBENCH_API void op##_tiles_bcast(uint32_t cb0, uint32_t cb1, uint32_t tile0, uint32_t tile1, uint32_t to, \
                                     uint32_t row = 0) {                                                      \
        any_tiles_bcast<EltwiseBinaryType::type, kAxis>(cb0, cb1, tile0, tile1, to, row);                     \
    }                                                                                                         \
    template <bool = DST_ACCUM_MODE>                                                                          \
    XBENCH_API void op##_tiles(uint32_t cb0, uint32_t cb1, uint32_t tile0, uint32_t tile1, uint32_t to) {     \
        op##_tiles_bcast<BroadcastType::NONE>(cb0, cb1, tile0, tile1, to);                                    \
    }                                                                                                         \
    template <bool = DST_ACCUM_MODE>                                                                          \
    XBENCH_API void op##_block(uint32_t cb0, uint32_t cb1, uint32_t tile0, uint32_t tile1, uint32_t to,       \
                               uint32_t count) {                                                              \
        for (uint32_t i = 0; i < count; ++i) op##_tiles(cb0, cb1, tile0 + i, tile1 + i, to + i);              \
    }                                                                                                         \
    template <EltwiseBinaryReuseDestType kReuse>                                                              \
    XBENCH_API void op##_reuse_dest_init(uint32_t cb, XBENCH_LINE) {                                          \
        detail::binary_reuse_dest_init<EltwiseBinaryType::type, kReuse>(cb);                                  \
    }                                                                                                         \
    template <EltwiseBinaryReuseDestType kReuse, bool = DST_ACCUM_MODE>                                       \
    XBENCH_API void op##_reuse_dest_tiles(uint32_t cb, uint32_t tile, uint32_t held) {                        \
        detail::binary_reuse_dest_tiles<EltwiseBinaryType::type, kReuse>(cb, tile, held);                     \
    }                                                                                                         \
    XBENCH_DROPPED void op##_tiles_init(uint32_t cb0, uint32_t cb1, bool accumulate = false) {                \
        op##_init(cb0, cb1, accumulate);                                                                      \
    }                                                                                                         \
    XBENCH_BROADCAST(op, type, rows, ROW)                                                                     \
    XBENCH_BROADCAST(op, type, cols, COL)                                                                     \
    XBENCH_BROADCAST(op, type, scalar, SCALAR)

XBENCH_BINARY(add, ELWADD)
XBENCH_BINARY(sub, ELWSUB)
XBENCH_BINARY(mul, ELWMUL)

#undef XBENCH_BINARY
#undef XBENCH_BROADCAST

// A broadcast alone, into a tile register.
template <BroadcastType kAxis, bool = DST_ACCUM_MODE>
XBENCH_API void unary_bcast_init(uint32_t) {
    using namespace xbench::compute;
    init<copy_mode(kAxis)>();
}
template <BroadcastType kAxis, bool = DST_ACCUM_MODE>
XBENCH_API void unary_bcast(uint32_t cb, uint32_t tile, uint32_t to) {
    using namespace xbench::compute;
    operate<copy_mode(kAxis)>(cb, 0, tile, 0, to);
}
template <BroadcastType kAxis>
XBENCH_API void unary_bcast_uninit(uint32_t) {}

template <EltwiseBinaryType kType, EltwiseBinaryReuseDestType kReuse>
XBENCH_DROPPED void binary_dest_reuse_tiles_init(uint32_t cb) {
    detail::binary_reuse_dest_init<kType, kReuse>(cb);
}
template <EltwiseBinaryType kType, EltwiseBinaryReuseDestType kReuse>
XBENCH_DROPPED void binary_dest_reuse_tiles(uint32_t cb, uint32_t tile, uint32_t held) {
    detail::binary_reuse_dest_tiles<kType, kReuse>(cb, tile, held);
}
XBENCH_DROPPED void binary_op_init_common(uint32_t cb0, uint32_t cb1, uint32_t out_cb) {
    compute_kernel_hw_startup(cb0, cb1, out_cb);
}
template <EltwiseBinaryType kType, BroadcastType kAxis>
XBENCH_DROPPED void init_bcast(uint32_t cb0, uint32_t cb1, uint32_t out_cb) {
    compute_kernel_hw_startup(cb0, cb1, out_cb);
    bcast_init<kType, kAxis>(cb0, cb1);
}

}  // namespace ckernel
