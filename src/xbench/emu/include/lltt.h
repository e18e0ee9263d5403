// The replay buffer, which holds 32 Tensix instructions.
#pragma once

#include "xbench/vector_instruction.h"

namespace lltt {

enum ExecBool : bool { NoExec, Exec };

XBENCH_API constexpr uint32_t replay_insn(unsigned start, unsigned length) {
    return encode(xbench::vector::Opcode::REPLAY, start << 14 | length << 4);
}

template <ExecBool kRuns = NoExec>
XBENCH_API void record(unsigned start, unsigned length) {
    XBENCH_TENSIX(replay_insn(start, length) | kRuns << 1 | 1);
}

XBENCH_API void replay(unsigned start, unsigned length) { XBENCH_TENSIX(replay_insn(start, length)); }

}  // namespace lltt
