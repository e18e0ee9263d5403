// The matrix unit's LLK calls. Each is half of an operation, and the unpacker's call in llk_unpack.h is the other half.
#pragma once

#include "xbench/compute/calls.h"

template <DataCopyType, bool, BroadcastType kAxis = BroadcastType::NONE, bool = false,
          PackMode kPacking = PackMode::Default>
XBENCH_API void llk_math_eltwise_unary_datacopy_init(uint32_t = 0) {
    using namespace xbench::compute;
    init<kPacking == PackMode::Tilize ? Mode{Family::kTilize} : copy_mode(kAxis)>(kMathOnly);
}
template <DataCopyType, bool, BroadcastType kAxis = BroadcastType::NONE, bool = false>
XBENCH_API void llk_math_eltwise_unary_datacopy(uint32_t to, uint32_t = 0) {
    xbench::compute::math_half<xbench::compute::copy_mode(kAxis)>(to);
}
template <DataCopyType kPath, bool kWide, BroadcastType kAxis = BroadcastType::NONE, bool = false>
XBENCH_API void llk_math_eltwise_unary_datacopy_block(uint32_t to, uint32_t count, uint32_t = 0) {
    for (uint32_t i = 0; i < count; ++i) llk_math_eltwise_unary_datacopy<kPath, kWide, kAxis>(to + i);
}
XBENCH_IDLE(llk_math_eltwise_unary_datacopy_uninit)

template <EltwiseBinaryType kType, BroadcastType kAxis, MathFidelity kFidelity,
          EltwiseBinaryReuseDestType kReuse = EltwiseBinaryReuseDestType::NONE>
XBENCH_API void llk_math_eltwise_binary_init(uint32_t, uint32_t, uint32_t accumulate = 0) {
    using namespace xbench::compute;
    init<binary_mode(kType, kAxis, kReuse), kFidelity>(kMathOnly | (accumulate ? kAccumulate : 0));
}
template <EltwiseBinaryType kType, BroadcastType kAxis, bool, MathFidelity,
          EltwiseBinaryReuseDestType kReuse = EltwiseBinaryReuseDestType::NONE>
XBENCH_API void llk_math_eltwise_binary(uint32_t to, bool = true) {
    xbench::compute::math_half<xbench::compute::binary_mode(kType, kAxis, kReuse)>(to);
}
template <auto... kOptions>
XBENCH_API void llk_math_eltwise_binary(uint32_t, uint32_t, uint32_t to, bool) {
    llk_math_eltwise_binary<kOptions...>(to);
}

template <MathFidelity kFidelity, int = 0>
XBENCH_API void llk_math_matmul_init(uint32_t, uint32_t, uint32_t = 0, uint32_t = 1, uint32_t = 1) {
    xbench::compute::init<xbench::compute::kMatmul, kFidelity>(xbench::compute::kMathOnly);
}
template <MathFidelity, int = 0, uint32_t = 4>
XBENCH_API void llk_math_matmul(uint32_t to, uint32_t = 1, uint32_t = 1) {
    xbench::compute::math_half<xbench::compute::kMatmul>(to);
}

// These differ only in how the thread issues its instructions.
template <MathFidelity kFidelity, int = 0>
XBENCH_API void llk_math_matmul_init_no_mop(auto... arguments) {
    llk_math_matmul_init<kFidelity>(arguments...);
}
template <MathFidelity kFidelity, int = 0>
XBENCH_API void llk_math_matmul_reinit_no_mop(auto... arguments) {
    llk_math_matmul_init<kFidelity>(arguments...);
}
template <MathFidelity kFidelity, int = 0>
XBENCH_API void llk_math_matmul_no_mop(uint32_t, uint32_t, uint32_t to, uint32_t = 1, uint32_t = 1) {
    llk_math_matmul<kFidelity>(to);
}

template <PoolType kType, ReduceDim kAlong, bool, MathFidelity kFidelity>
XBENCH_API void llk_math_reduce_init(uint32_t, uint32_t) {
    using namespace xbench::compute;
    init<reduce_mode<kType>(kAlong), kFidelity>(kMathOnly);
}
template <PoolType kType, ReduceDim kAlong, bool, MathFidelity, bool = false>
XBENCH_API void llk_math_reduce(uint32_t to, const auto& /* shape */) {
    xbench::compute::math_half<xbench::compute::reduce_mode<kType>(kAlong)>(to);
}
template <auto... kOptions>
XBENCH_API void llk_math_reduce(uint32_t, uint32_t, uint32_t to) {
    llk_math_reduce<kOptions...>(to, 0);
}
XBENCH_IDLE(llk_math_reduce_uninit)

template <bool kFaces = true, bool = false>
XBENCH_API void llk_math_transpose_dest_init() {
    using namespace xbench::compute;
    init<Mode{Family::kTransposeHeld}>(kMathOnly);
}
template <bool kFaces = true, bool = false>
XBENCH_API void llk_math_transpose_dest(uint32_t held) {
    xbench::trap<xbench::compute::Trap::kTransposeHeld>(held, kFaces);
}

XBENCH_API void llk_math_wait_for_dest_available() { xbench::trap<xbench::compute::Trap::kAcquire>(); }
template <bool = DST_ACCUM_MODE>
XBENCH_API void llk_math_dest_section_done() {
    xbench::trap<xbench::compute::Trap::kCommit>();
}
XBENCH_API void llk_math_set_fp32_dest_acc(bool enable) { xbench::trap<xbench::compute::Trap::kSetWide>(enable); }

// The emulator takes the formats from the unpacker's calls.
XBENCH_IDLE(llk_math_hw_configure)
XBENCH_IDLE(llk_math_reconfig_data_format)
XBENCH_IDLE(llk_math_reconfig_data_format_srca)
XBENCH_IDLE(llk_math_reconfig_data_format_srcb)
XBENCH_IDLE(llk_math_reconfig_remap)
XBENCH_IDLE(llk_math_pack_sync_init)

template <EltwiseBinaryType kType, MathFidelity kFidelity>
constexpr MathFidelity get_effective_math_fidelity() {
    return kType == EltwiseBinaryType::ELWMUL ? kFidelity : MathFidelity::LoFi;
}

// Behind api/compute/experimental/2_0, whose operands are addresses and not CBs.
XBENCH_LACKS(llk_math_eltwise_binary_impl)
XBENCH_LACKS(llk_math_eltwise_binary_init_impl)
XBENCH_LACKS(llk_math_eltwise_unary_datacopy_impl)
XBENCH_LACKS(llk_math_eltwise_unary_datacopy_init_impl)
XBENCH_LACKS(llk_math_matmul_init_impl)
XBENCH_LACKS(llk_math_reduce_init_impl)
