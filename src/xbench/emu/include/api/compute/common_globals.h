// The macros, options and enumerations of compute kernels.
#pragma once

#include "compute_abi.h"
#include "xbench/ckernel.h"
#include "xbench/common.h"

#define ALWI XBENCH_API

// The kernel is built once and stands for all three threads, so each thread's code runs, once.
#define UNPACK(...) __VA_ARGS__
#define MATH(...) __VA_ARGS__
#define PACK(...) __VA_ARGS__
#define UCK_CHLKC_UNPACK 1
#define UCK_CHLKC_MATH 1
#define UCK_CHLKC_PACK 1

// The older entry point: namespace NAMESPACE { void MAIN { ... } }
#define NAMESPACE xbench_compute
#define MAIN math_main()

using namespace ckernel;

constexpr bool DST_ACCUM_MODE = XBENCH_FP32_ACCUMULATION;
constexpr bool APPROX = XBENCH_APPROXIMATE;
constexpr MathFidelity MATH_FIDELITY{XBENCH_FIDELITY};
#define DST_SYNC_MODE (XBENCH_FULL_SYNC ? DstSync::SyncFull : DstSync::SyncHalf)

namespace xbench::compute {

using namespace abi::compute;
using abi::compute::Trap;

template <Mode kMode>
XBENCH_API void init(uint32_t flags = 0, uint32_t columns = 1, uint32_t rows = 1, uint32_t depth = 1) {
    constexpr uint32_t mode = kMode.word();
    trap<Trap::kInit>(mode, flags, columns, rows, depth);
}

// A trap whose first word is a Mode.
template <Trap kNumber, Mode kMode, typename... Args>
XBENCH_API void run(Args... args) {
    constexpr uint32_t mode = kMode.word();
    trap<kNumber>(mode, args...);
}

XBENCH_API void set_format(Port port, uint32_t new_cb, uint32_t old_cb = kNoCb) {
    trap<Trap::kSetFormat>(port, old_cb, new_cb);
}

XBENCH_API void set_pack_layout(PackLayout layout) { trap<Trap::kSetPackLayout>(layout); }

}  // namespace xbench::compute
