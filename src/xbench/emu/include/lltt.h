// The replay buffer, which holds 32 Tensix instructions. The rig's GCC takes this file too, so it stands alone.
#pragma once

#include <cstdint>

namespace xbench {

// A word that the compiler knows becomes an instruction of the kernel. Any other is stored to the thread's queue.
[[gnu::always_inline]] inline void issue(std::uint32_t word) {
    if (__builtin_constant_p(word))
        asm volatile(".ttinsn %0" : : "i"(word));
    else
        *reinterpret_cast<volatile std::uint32_t*>(0xFFE4'0000) = word;
}

}  // namespace xbench

namespace lltt {

enum ExecBool : bool { NoExec, Exec };

[[gnu::always_inline]] constexpr std::uint32_t replay_insn(unsigned start, unsigned length) {
    return 0x04u << 24 | start << 14 | length << 4;
}

template <ExecBool kRuns = NoExec>
[[gnu::always_inline]] inline void record(unsigned start, unsigned length) {
    xbench::issue(replay_insn(start, length) | kRuns << 1 | 1);
}

[[gnu::always_inline]] inline void replay(unsigned start, unsigned length) {
    xbench::issue(replay_insn(start, length));
}

}  // namespace lltt
