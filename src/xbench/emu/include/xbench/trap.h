// How a kernel calls the emulator. Every kernel has this before all else.
#pragma once

#include <abi.h>

// Inlining every call leaves the kernel's own line in the debug information of each trap.
#define XBENCH_API inline __attribute__((always_inline, nomerge))

// Tenstorrent's assembler has this directive for a Tensix instruction: the word, rotated left by two bits.
asm(".macro .ttinsn word\n"
    ".word (((\\word) << 2) & 0xFFFFFFFF) | (((\\word) >> 30) & 3)\n"
    ".endm");

namespace xbench {

using abi::Trap;

template <typename T>
XBENCH_API uint32_t word(T value) {
    return (uint32_t)value;  // a C cast, since it takes integers, enums and pointers alike
}

// A small constant goes in the trap's second word, so that no instruction has to put it in a register.
#define XBENCH_IS_SMALL(value) (__builtin_constant_p(value) && (value) <= 0xFFFF)
#define XBENCH_IN_REGISTER(value) (XBENCH_IS_SMALL(value) ? 0 : (value))
#define XBENCH_IN_WORD(value) (XBENCH_IS_SMALL(value) ? (value) : 0)

template <Trap kNumber>
XBENCH_API void trap_with_words(uint32_t first, uint32_t second) {
    // nomerge stops the compiler from folding two traps into one that has neither's line.
    [[clang::nomerge]] {
        asm volatile(".insn r %0, 0, %1, x0, %z2, %z3\n.half %4, %5"
                     :
                     : "i"(abi::kTrapOpcode), "i"(static_cast<uint32_t>(kNumber)), "rJ"(XBENCH_IN_REGISTER(first)),
                       "rJ"(XBENCH_IN_REGISTER(second)), "i"(XBENCH_IN_WORD(first)), "i"(XBENCH_IN_WORD(second)));
    }
}

#undef XBENCH_IS_SMALL
#undef XBENCH_IN_REGISTER
#undef XBENCH_IN_WORD

template <Trap kNumber, typename First = uint32_t, typename Second = uint32_t>
XBENCH_API void trap(First first = {}, Second second = {}) {
    trap_with_words<kNumber>(word(first), word(second));
}

// Traps when it goes out of scope.
template <Trap kNumber>
struct TrapAtEnd {
    uint32_t first, second;

    XBENCH_API TrapAtEnd(uint32_t first, uint32_t second) : first(first), second(second) {}
    XBENCH_API ~TrapAtEnd() { trap_with_words<kNumber>(first, second); }
};

// Not volatile, so the compiler moves or drops it along with the address.
XBENCH_API uint32_t page_address(uint32_t address, uint32_t tensor) {
    asm(".insn r %1, 0, %2, %0, %0, %3\n.word 0"
        : "+r"(address)
        : "i"(abi::kTrapOpcode), "i"(static_cast<uint32_t>(Trap::kPageAddress)), "r"(tensor));
    return address;
}

XBENCH_API uint64_t page_noc_address(uint64_t address, uint32_t tensor) {
    return address >> 32 << 32 | page_address(address, tensor);
}

}  // namespace xbench
