// The macros, options and enumerations of compute kernels.
#pragma once

#include "compute_abi.h"
#include "xbench/common.h"

#define ALWI XBENCH_API

// The kernel is built once and stands for all three threads, so each thread's code runs, once.
#define UNPACK(...) __VA_ARGS__
#define MATH(...) __VA_ARGS__
#define PACK(...) __VA_ARGS__

// The older entry point: namespace NAMESPACE { void MAIN { ... } }
#define NAMESPACE xbench_compute
#define MAIN math_main()

namespace ckernel {

enum class MathFidelity : uint8_t { LoFi = 0, HiFi2 = 2, HiFi3 = 3, HiFi4 = 4 };
enum class DstSync { SyncHalf, SyncFull };
enum class SrcOrder : uint8_t { Regular, Reverse };
enum class BroadcastType : uint8_t { NONE, COL, ROW, SCALAR };
enum class EltwiseBinaryType : uint8_t { ELWMUL = 0, ELWADD = 2, ELWSUB = 3 };
enum class EltwiseBinaryReuseDestType { NONE, DEST_TO_SRCA, DEST_TO_SRCB };
enum class PoolType : uint8_t { SUM, AVG, MAX };
enum class ReduceDim : uint8_t { REDUCE_ROW, REDUCE_COL, REDUCE_SCALAR };
enum class VectorMode : uint8_t { None = 0, R = 1, C = 2, RC = 4 };

constexpr uint32_t TILE_R_DIM = 32, TILE_C_DIM = 32, FACE_R_DIM = 16, FACE_C_DIM = 16;
constexpr uint32_t TILE_HEIGHT = 32, TILE_WIDTH = 32, FACE_HEIGHT = 16, FACE_WIDTH = 16;

}  // namespace ckernel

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
