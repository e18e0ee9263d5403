// What a compute kernel sees before its first line: its options, tt-metal's enumerations and the LLK calls.
#pragma once

#ifdef XBENCH_TT_METAL
#include "xbench/compute/tt_metal_llk.h"
#else
#include "xbench/ckernel.h"
#include "xbench/compute/threads.h"
#endif
#include "xbench/common.h"

#define ALWI XBENCH_API

// The caller's line, which many of tt-metal's calls take last for its own debugging.
#define XBENCH_LINE uint32_t = 0

// The kernel is built once and stands for all three threads, so each thread's code runs, once.
#define UNPACK(...) __VA_ARGS__
#define MATH(...) __VA_ARGS__
#define PACK(...) __VA_ARGS__

// The older entry point: namespace NAMESPACE { void MAIN { ... } }
#define NAMESPACE xbench_compute
#pragma clang deprecated(NAMESPACE, "dropped")
#define MAIN math_main()

namespace ckernel {
enum class SrcOrder : uint8_t { Regular, Reverse };
}
using namespace ckernel;

constexpr bool DST_ACCUM_MODE = XBENCH_FP32_ACCUMULATION;
constexpr bool APPROX = XBENCH_APPROXIMATE;
constexpr MathFidelity MATH_FIDELITY{XBENCH_FIDELITY};
#define DST_SYNC_MODE (XBENCH_FULL_SYNC ? DstSync::SyncFull : DstSync::SyncHalf)

#include "xbench/compute/llk_math.h"
#include "xbench/compute/llk_pack.h"
#include "xbench/compute/llk_unpack.h"

#ifdef XBENCH_TT_METAL
#include <llk_operands.h>
#include <llk_outputs.h>
#endif
