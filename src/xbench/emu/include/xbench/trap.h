// How a kernel calls the emulator.
#pragma once

#include <abi.h>

// Inlining every call leaves the kernel's own line in the debug information of each trap.
#define XBENCH_API inline __attribute__((always_inline, nomerge))

// Declares a function that the emulator lacks, so that calling it is an error that names it.
#define XBENCH_UNSUPPORTED(name)                 \
    template <auto... Options, typename... Args> \
    __attribute__((unavailable("the emulator lacks it"))) int name(Args&&...)

extern "C" xbench::abi::Context xbench_context;

namespace xbench {

using abi::Trap;

// nomerge stops the compiler from folding two traps into one instruction that has neither's line.
#define XBENCH_TRAP(...)                                                                                            \
    [[clang::nomerge]] {                                                                                            \
        asm volatile(".insn i %1, 0, x0, x0, %2"                                                                    \
                     :                                                                                              \
                     : "r"(a0), "i"(abi::kTrapOpcode), "i"(static_cast<uint32_t>(Number))__VA_OPT__(, ) __VA_ARGS__ \
                     : "memory");                                                                                   \
    }
#define XBENCH_REGISTER(n) register uint32_t a##n asm("a" #n) = words[n]

template <typename T>
XBENCH_API uint32_t word(T value) {
    return (uint32_t)value;  // a C cast, since it takes integers, enums and pointers alike
}

// Passes up to eight words in a0-a7.
template <auto Number, typename... Args>
XBENCH_API void trap(Args... args) {
    constexpr int count = sizeof...(Args);
    static_assert(count <= 8);
    const uint32_t words[8] = {word(args)...};
    XBENCH_REGISTER(0);
    XBENCH_REGISTER(1);
    XBENCH_REGISTER(2);
    XBENCH_REGISTER(3);
    XBENCH_REGISTER(4);
    XBENCH_REGISTER(5);
    XBENCH_REGISTER(6);
    XBENCH_REGISTER(7);
    if constexpr (count <= 1) XBENCH_TRAP();
    if constexpr (count == 2) XBENCH_TRAP("r"(a1));
    if constexpr (count == 3) XBENCH_TRAP("r"(a1), "r"(a2));
    if constexpr (count == 4) XBENCH_TRAP("r"(a1), "r"(a2), "r"(a3));
    if constexpr (count == 5) XBENCH_TRAP("r"(a1), "r"(a2), "r"(a3), "r"(a4));
    if constexpr (count == 6) XBENCH_TRAP("r"(a1), "r"(a2), "r"(a3), "r"(a4), "r"(a5));
    if constexpr (count == 7) XBENCH_TRAP("r"(a1), "r"(a2), "r"(a3), "r"(a4), "r"(a5), "r"(a6));
    if constexpr (count == 8) XBENCH_TRAP("r"(a1), "r"(a2), "r"(a3), "r"(a4), "r"(a5), "r"(a6), "r"(a7));
}

// The same for a trap that answers in a0, with up to five words.
template <auto Number, typename... Args>
XBENCH_API uint32_t trap_result(Args... args) {
    static_assert(sizeof...(Args) <= 5);
    const uint32_t words[5] = {word(args)...};
    XBENCH_REGISTER(0);
    XBENCH_REGISTER(1);
    XBENCH_REGISTER(2);
    XBENCH_REGISTER(3);
    XBENCH_REGISTER(4);
    [[clang::nomerge]] {
        asm volatile(".insn i %1, 0, x0, x0, %2"
                     : "+r"(a0)
                     : "i"(abi::kTrapOpcode), "i"(static_cast<uint32_t>(Number)), "r"(a1), "r"(a2), "r"(a3), "r"(a4)
                     : "memory");
    }
    return a0;
}

// A trap that takes a0 and Options, and nothing between.
template <Trap Number>
XBENCH_API void trap_with_options(uint32_t first, uint32_t options) {
    register uint32_t a0 asm("a0") = first;
    register uint32_t a4 asm("a4") = options;
    XBENCH_TRAP("r"(a4));
}

template <Trap Number>
XBENCH_API void trap_with_options(uint32_t first, uint32_t second, uint32_t options) {
    register uint32_t a0 asm("a0") = first;
    register uint32_t a1 asm("a1") = second;
    register uint32_t a4 asm("a4") = options;
    XBENCH_TRAP("r"(a1), "r"(a4));
}

// Not volatile: the compiler hoists a look-up out of a loop, and drops one that is unused, as it would the address.
template <Trap Number>
XBENCH_API uint32_t look_up(uint32_t index) {
    register uint32_t a0 asm("a0") = index;
    asm(".insn i %1, 0, x0, x0, %2" : "+r"(a0) : "i"(abi::kTrapOpcode), "i"(static_cast<uint32_t>(Number)));
    return a0;
}

XBENCH_API uint32_t address_in_tensor(uint32_t address, uint32_t tensor) {
    register uint32_t a0 asm("a0") = address;
    register uint32_t a1 asm("a1") = tensor;
    asm(".insn i %1, 0, x0, x0, %2"
        : "+r"(a0)
        : "i"(abi::kTrapOpcode), "i"(static_cast<uint32_t>(Trap::kPageAddress)), "r"(a1));
    return a0;
}

#undef XBENCH_REGISTER
#undef XBENCH_TRAP

}  // namespace xbench
