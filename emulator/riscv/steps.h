// The vector steps in a kernel's code, with what Tenstorrent's compiler would know about the values that they use.
#pragma once

#include <span>
#include <vector>

#include "riscv/instruction.h"
#include "vector_abi.h"

namespace xbench::riscv {

struct Step {
    abi::vector::Action action;
    // The one step that uses its result, past any negation and assignment. kNone if there are several, or none.
    abi::vector::Action feeds = abi::vector::Action::kNone;
    uint32_t constant;
    uint8_t result, argument, c, d;         // the processor's registers
    bool keeps_c = false, keeps_d = false;  // a later step uses the operand too
    bool before_pop = false;
    uint8_t vectors_held = 0;  // at least, after it. Constants do not count.
};

// Reads the steps, and gives each Op::Vector the index of its own.
std::vector<Step> extract_steps(std::span<const uint8_t> code, std::span<riscv::Instruction> instructions);

}  // namespace xbench::riscv
