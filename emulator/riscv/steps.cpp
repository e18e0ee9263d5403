#include "riscv/steps.h"

#include <bit>
#include <cstring>
#include <utility>

namespace xbench::riscv {
namespace {

using abi::vector::Action;
using riscv::Instruction;
using riscv::Op;
using RegisterSet = uint64_t;

constexpr RegisterSet only(uint8_t reg) { return RegisterSet{1} << reg; }
constexpr RegisterSet kSavedByCallees = 0x0FFC'0304;

bool is_copy(const Instruction& instruction) { return instruction.op == Op::AddI && instruction.imm == 0; }

class Uses {
public:
    Uses(std::span<const Instruction> instructions, std::span<const Step> steps)
        : instructions_(instructions), steps_(steps), live_(instructions.size() + 1), vectors_(live_) {
        for (bool changed = true; changed;) {
            changed = false;
            for (size_t at = instructions.size(); at--;) {
                const RegisterSet live = reads(at) | (live_after(at) & ~only(instructions[at].rd));
                changed |= live != live_[at];
                live_[at] = live;
            }
        }
        find_vectors();
    }

    uint8_t vectors_held(size_t at) const { return std::popcount(vectors_after(at) & live_after(at)); }

    // Whether what the register holds before the instruction is needed after it.
    bool keeps(size_t at, uint8_t reg) const { return reg != instructions_[at].rd && live_after(at) & only(reg); }

    // Looks no further than the next jump or change of condition, past which the compiler fuses nothing.
    Action only_user(size_t at) const {
        uint8_t reg = instructions_[at].rd;
        while (++at < instructions_.size()) {
            const Instruction& instruction = instructions_[at];
            const Step* step = step_at(at);
            const bool reading = reads(at) & only(reg);
            if (step ? step->action >= Action::kPush : instruction.is_branch() || instruction.op >= Op::Jal) break;
            if (!reading && instruction.rd != reg) continue;
            if (!reading || keeps(at, reg) || (step && step->c == step->d)) break;
            if (!step && !is_copy(instruction)) break;
            if (step && step->action != Action::kAssign && step->action != Action::kNegate) return step->action;
            reg = instruction.rd;
        }
        return Action::kNone;
    }

    const Step* step_at(size_t at) const {
        return instructions_[at].op == Op::Vector ? &steps_[instructions_[at].imm] : nullptr;
    }

private:
    // The value that an assignment replaces shares its register with the new one, so that is no use of it.
    RegisterSet reads(size_t at) const {
        const Step* step = step_at(at);
        if (!step) return only(instructions_[at].rs1) | only(instructions_[at].rs2);
        return only(step->argument) | only(step->c) | (step->action == Action::kAssign ? 0 : only(step->d));
    }

    // Calls, returns and traps are taken to use no vector.
    RegisterSet live_after(size_t at) const {
        const Instruction& instruction = instructions_[at];
        if (instruction.is_branch()) return live_[at + 1] | live_[at + instruction.imm];
        if (instruction.op != Op::Jal && instruction.op != Op::Jalr) return live_[at + 1];
        if (instruction.rd != riscv::kDiscard) return live_[at + 1] & kSavedByCallees;
        return instruction.op == Op::Jal ? live_[at + instruction.imm] : 0;
    }

    // A copy or a negation counts only in place of its source, since the chip may need no register for it.
    bool makes_vector(size_t at) const {
        const auto takes_over = [&](uint8_t source) { return vectors_[at] & only(source) && !keeps(at, source); };
        const Step* step = step_at(at);
        if (!step) return is_copy(instructions_[at]) && takes_over(instructions_[at].rs1);
        if (step->action == Action::kAssign || step->action == Action::kNegate) return takes_over(step->c);
        return step->action == Action::kOperate || step->action == Action::kOtherResult ||
               (step->action >= Action::kAdd && step->action <= Action::kMultiplyAdd);
    }

    RegisterSet vectors_after(size_t at) const {
        const RegisterSet result = only(instructions_[at].rd);
        return makes_vector(at) ? vectors_[at] | result : vectors_[at] & ~result;
    }

    void find_vectors() {
        for (bool changed = true; std::exchange(changed, false);) {
            for (size_t at = 0; at < instructions_.size(); ++at) {
                const Instruction& instruction = instructions_[at];
                const auto reach = [&](size_t next) {
                    const RegisterSet added = vectors_after(at) & live_after(at) & live_[next] & ~vectors_[next];
                    vectors_[next] |= added;
                    changed |= added && next <= at;
                };
                const bool leaves =
                    (instruction.op == Op::Jal || instruction.op == Op::Jalr) && instruction.rd == riscv::kDiscard;
                if (!leaves) reach(at + 1);
                if (instruction.is_branch() || (leaves && instruction.op == Op::Jal)) reach(at + instruction.imm);
            }
        }
    }

    std::span<const Instruction> instructions_;
    std::span<const Step> steps_;
    std::vector<RegisterSet> live_, vectors_;  // before each instruction
};

}  // namespace

std::vector<Step> extract_steps(std::span<const uint8_t> code, std::span<Instruction> instructions) {
    std::vector<Step> steps;
    for (size_t at = 0; at < instructions.size(); ++at) {
        if (instructions[at].op != Op::Vector) continue;
        uint32_t words[2];
        std::memcpy(words, &code[4 * at], sizeof words);
        const auto field = [&](uint32_t low) -> uint8_t { return words[0] >> low & 31; };
        const uint8_t result = field(7) ? field(7) : riscv::kDiscard;
        instructions[at] = {Op::Vector, result, 0, 0, static_cast<int32_t>(steps.size())};
        steps.push_back({.action = static_cast<Action>((field(12) & 7) | (field(25) & 3) << 3),
                         .constant = words[1],
                         .result = result,
                         .argument = field(15),
                         .c = field(20),
                         .d = field(27)});
    }
    if (steps.empty()) return steps;

    const Uses uses(instructions, steps);
    for (size_t at = 0; at < instructions.size(); ++at) {
        if (!uses.step_at(at)) continue;
        Step& step = steps[instructions[at].imm];
        const Step* next = uses.step_at(at + 2);
        step.feeds = uses.only_user(at);
        step.keeps_c = uses.keeps(at, step.c);
        step.keeps_d = uses.keeps(at, step.d);
        step.vectors_held = uses.vectors_held(at);
        step.before_pop = next && next->action == Action::kPop;
    }
    return steps;
}

}  // namespace xbench::riscv
