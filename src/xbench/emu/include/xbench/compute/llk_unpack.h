// The unpacker's LLK calls. Each is half of an operation, and math's call in llk_math.h is the other half.
#pragma once

#include "xbench/compute/calls.h"

#ifndef XBENCH_TT_METAL
enum class p_dim_stride_target { IGNORE, FACE_ROW_MAJOR };
#endif

namespace xbench::compute {

constexpr Mode unpack_mode(BroadcastType axis, EltwiseBinaryReuseDestType reuse) {
    return {Family::kBinary, Operator::kNone, static_cast<Axis>(axis), static_cast<Reuse>(reuse)};
}

constexpr Mode one_operand(BroadcastType axis, EltwiseBinaryReuseDestType reuse) {
    return reuse == EltwiseBinaryReuseDestType::NONE ? copy_mode(axis) : unpack_mode(axis, reuse);
}

}  // namespace xbench::compute

#define XBENCH_ONE_OPERAND                                             \
    template <BroadcastType kAxis = BroadcastType::NONE, bool = false, \
              EltwiseBinaryReuseDestType kReuse = EltwiseBinaryReuseDestType::NONE, bool = false>

XBENCH_ONE_OPERAND XBENCH_API void llk_unpack_A_init(uint32_t faces = 0, uint32_t within_faces = 0, uint32_t = 0) {
    using namespace xbench::compute;
    init<one_operand(kAxis, kReuse)>(kUnpackOnly | transposing(faces, within_faces));
}
XBENCH_ONE_OPERAND XBENCH_API void llk_unpack_A(uint32_t cb, uint32_t tile, uint32_t = 0) {
    using namespace xbench::compute;
    operate<one_operand(kAxis, kReuse), Trap::kUnpackHalf>(cb, cb, tile, tile, 0, 0);
}
XBENCH_ONE_OPERAND XBENCH_API void llk_unpack_A_block(uint32_t cb, uint32_t tile, uint32_t count, uint32_t = 0) {
    for (uint32_t i = 0; i < count; ++i) llk_unpack_A<kAxis, false, kReuse>(cb, tile + i);
}
XBENCH_IDLE(llk_unpack_A_uninit)

#undef XBENCH_ONE_OPERAND

template <BroadcastType kAxis = BroadcastType::NONE>
XBENCH_API void llk_unpack_AB_init(uint32_t, uint32_t, Transpose transpose = Transpose::None) {
    using namespace xbench::compute;
    const auto bits = static_cast<uint32_t>(transpose);
    init<unpack_mode(kAxis, EltwiseBinaryReuseDestType::NONE)>(kUnpackOnly | transposing(bits & 2, bits & 1));
}
template <BroadcastType kAxis = BroadcastType::NONE>
XBENCH_API void llk_unpack_AB(uint32_t cb0, uint32_t cb1, uint32_t tile0, uint32_t tile1, uint32_t row = 0) {
    using namespace xbench::compute;
    operate<unpack_mode(kAxis, EltwiseBinaryReuseDestType::NONE), Trap::kUnpackHalf>(cb0, cb1, tile0, tile1, 0, row);
}

XBENCH_API void llk_unpack_AB_matmul_init(uint32_t, uint32_t, uint32_t transpose = 0, uint32_t columns = 1,
                                          uint32_t rows = 1, uint32_t depth = 1) {
    using namespace xbench::compute;
    init<kMatmul>(kUnpackOnly | transposing(transpose, transpose), columns, rows, depth);
}
XBENCH_API void llk_unpack_AB_matmul(uint32_t cb0, uint32_t cb1, uint32_t tile0, uint32_t tile1, uint32_t columns = 1,
                                     uint32_t rows = 1, uint32_t depth = 1) {
    using namespace xbench::compute;
    operate<kMatmul, Trap::kUnpackHalf>(cb0, cb1, tile0, tile1, 0, block(rows, columns), depth);
}

template <PoolType kType, ReduceDim kAlong>
XBENCH_API void llk_unpack_AB_reduce_init(uint32_t, uint32_t) {
    using namespace xbench::compute;
    init<reduce_mode<kType>(kAlong)>(kUnpackOnly);
}
template <PoolType kType, ReduceDim kAlong>
XBENCH_API void llk_unpack_AB_reduce(uint32_t cb, uint32_t scaler_cb, uint32_t tile, uint32_t scaler) {
    using namespace xbench::compute;
    operate<reduce_mode<kType>(kAlong), Trap::kUnpackHalf>(cb, scaler_cb, tile, scaler, 0);
}

// Defines NAME(cb) and NAME(old_cb, cb), which does nothing if the two CBs have the same format.
#define XBENCH_RECONFIG_ONE(name, port, what)               \
    template <auto...>                                      \
    XBENCH_API void name(uint32_t old_cb, uint32_t cb) {    \
        using namespace xbench::compute;                    \
        set_format(Port::port, cb, old_cb, reconfig::what); \
    }                                                       \
    template <auto...>                                      \
    XBENCH_API void name(uint32_t cb) {                     \
        name(xbench::compute::kNoCb, cb);                   \
    }

XBENCH_RECONFIG_ONE(llk_unpack_reconfig_data_format_srca, kSrcA, kBoth)
XBENCH_RECONFIG_ONE(llk_unpack_reconfig_data_format_srcb, kSrcB, kBoth)
template <auto...>
XBENCH_API void llk_unpack_reconfig_data_format(uint32_t old_a, uint32_t a, uint32_t old_b, uint32_t b) {
    llk_unpack_reconfig_data_format_srca(old_a, a);
    llk_unpack_reconfig_data_format_srcb(old_b, b);
}
template <auto...>
XBENCH_API void llk_unpack_reconfig_data_format(uint32_t a, uint32_t b) {
    llk_unpack_reconfig_data_format(xbench::compute::kNoCb, a, xbench::compute::kNoCb, b);
}
template <auto...>
XBENCH_API void llk_unpack_hw_configure(uint32_t a, uint32_t b) {
    llk_unpack_reconfig_data_format(a, b);
}
template <auto...>
XBENCH_API void llk_unpack_hw_configure(uint32_t cb) {
    llk_unpack_reconfig_data_format(cb, cb);
}

XBENCH_API bool cb_access_within_bounds(uint32_t cb, uint32_t tile, uint32_t count) {
    return xbench::fifo(cb).fifo_rd_ptr + (tile + count) * xbench::fifo(cb).fifo_page_size <=
           xbench::fifo(cb).fifo_limit;
}
XBENCH_API void llk_wait_tiles(int32_t cb, int32_t pages) { cb_wait_front(cb, pages); }
XBENCH_API void llk_pop_tiles(int32_t cb, int32_t pages, int32_t = 0) { cb_pop_front(cb, pages); }

// A tile is always unpacked in its own CB's shape.
XBENCH_IDLE(llk_unpack_reconfig_tile_shape_srca)
XBENCH_IDLE(llk_unpack_reconfig_tile_shape_srcb)
XBENCH_IDLE(llk_unpack_set_srcb_dummy_valid)
XBENCH_IDLE(llk_unpack_wait_for_dest_available)
XBENCH_IDLE(llk_unpack_dest_section_done)
XBENCH_IDLE(llk_unpack_wait_fp32_dest_acc)
XBENCH_IDLE(llk_unpack_dummy)
XBENCH_IDLE(set_l1_data_cache)

XBENCH_LACKS(llk_unpack_AB_matmul_set_in1_column_stride)
XBENCH_LACKS(llk_unpack_reduce_init)
XBENCH_LACKS(llk_unpack_reduce)
XBENCH_LACKS(llk_unpack_tilize_init)
XBENCH_LACKS(llk_unpack_tilize)
XBENCH_LACKS(llk_unpack_tilize_block)
XBENCH_LACKS(llk_unpack_tilize_uninit)
XBENCH_LACKS(llk_unpack_tilizeA_B_init)
XBENCH_LACKS(llk_unpack_tilizeA_B)
XBENCH_LACKS(llk_unpack_tilizeA_B_block)
XBENCH_LACKS(llk_unpack_tilizeA_B_uninit)
XBENCH_LACKS(llk_unpack_untilize_init)
XBENCH_LACKS(llk_unpack_untilize)
XBENCH_LACKS(llk_unpack_untilize_uninit)

// Behind api/compute/experimental/2_0, whose operands are addresses and not CBs.
XBENCH_LACKS(llk_unpack_A_impl)
XBENCH_LACKS(llk_unpack_A_init_impl)
XBENCH_LACKS(llk_unpack_AB_impl)
XBENCH_LACKS(llk_unpack_AB_init_impl)
XBENCH_LACKS(llk_unpack_AB_matmul_impl)
XBENCH_LACKS(llk_unpack_AB_matmul_init_impl)
XBENCH_LACKS(llk_unpack_AB_reduce_impl)
XBENCH_LACKS(llk_unpack_AB_reduce_init_impl)
XBENCH_LACKS(llk_unpack_tilize_impl)
XBENCH_LACKS(llk_unpack_tilize_init_impl)
XBENCH_LACKS(llk_unpack_tilize_uninit_impl)
