// How SFPI hands its steps to the vector unit.
#pragma once

#include "lltt.h"
#include "vector_abi.h"
#include "xbench/trap.h"

namespace xbench::vector {

using namespace abi::vector;
using xbench::issue;

#ifdef ARCH_WORMHOLE
constexpr bool kWormhole = true;
#else
constexpr bool kWormhole = false;
#endif

// An argument that the compiler knows goes in the step's second word, and costs the processor nothing.
#define XBENCH_STEP(action, constant, rs1, rs2, rs3)                                                             \
    uint32_t result;                                                                                             \
    [[clang::nomerge]] {                                                                                         \
        asm volatile(".insn r4 %1, %2, %3, %0, %z4, %z5, %z6\n.word %7"                                          \
                     : "=r"(result)                                                                              \
                     : "i"(kStepOpcode), "i"(static_cast<uint32_t>(action) & 7),                                 \
                       "i"(static_cast<uint32_t>(action) >> 3), "rJ"(rs1), "rJ"(rs2), "rJ"(rs3), "i"(constant)); \
    }                                                                                                            \
    return result

template <Action kAction>
XBENCH_API uint32_t step(uint32_t argument, uint32_t c = 0, uint32_t d = 0) {
    XBENCH_STEP(kAction, __builtin_constant_p(argument) ? argument : 0, __builtin_constant_p(argument) ? 0 : argument,
                c, d);
}

XBENCH_API uint32_t multiply_add(uint32_t a, uint32_t b, uint32_t c, uint32_t mode) {
    XBENCH_STEP(Action::kMultiplyAdd, __builtin_constant_p(mode) ? mode : 0, a, c, b);
}

#undef XBENCH_STEP

}  // namespace xbench::vector
