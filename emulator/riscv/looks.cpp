#include "riscv/looks.h"

#include <algorithm>
#include <vector>

#include "riscv/interpreter.h"

namespace xbench::riscv {
namespace {

using abi::Trap;

constexpr int kLongestTurn = 32;
constexpr size_t kLongestSearch = 256;

// The values of register `reg` for which a branch is taken.
Wanted taken_for(const Instruction& branch, uint8_t reg, uint32_t other) {
    if (branch.op == Op::Beq) return Wanted::equal(other);
    if (branch.op == Op::Bne) return Wanted::equal(other).opposite();
    const uint32_t lowest = branch.op == Op::Blt || branch.op == Op::Bge ? 0x8000'0000 : 0;
    const Wanted not_less = branch.rs1 == reg ? Wanted{other, lowest - 1 - other} : Wanted{lowest, other - lowest};
    return branch.op == Op::Bge || branch.op == Op::Bgeu ? not_less : not_less.opposite();
}

// Whether the code from `pc` polls `address` before it does anything else.
bool polls_again(const Image& image, uint32_t pc, Registers x, uint32_t address) {
    for (int step = 0; step < kLongestTurn; ++step) {
        const Instruction& next = image.instructions[pc];
        if (next.is_load()) return next.polls && x[next.rs1] + next.imm == address;
        if (next.is_arithmetic())
            x[next.rd] = evaluate(next, x[next.rs1], x[next.rs2]);
        else if (next.op == Op::Jal || (next.is_branch() && evaluate(next, x[next.rs1], x[next.rs2])))
            pc += next.imm - 1;
        else if (!next.is_branch() && !next.is(Trap::kDelay))
            return false;
        ++pc;
    }
    return false;
}

bool trap_reads(Trap trap, uint8_t reg) {
    const int arg = reg - kA0;
    if (arg < 0 || trap == Trap::kExit) return false;
    if (trap < Trap::kPageAddress || trap == Trap::kDelay) return arg == 0;
    if (trap < Trap::kRead) return arg <= 1;
    if (trap == Trap::kBarrier) return arg <= 1 || arg == 4;
    return arg <= (trap < Trap::kBarrier ? 4 : 7);
}

// True also where that cannot be ruled out.
bool is_read_from(const Image& image, uint32_t start, uint8_t reg) {
    std::vector<uint32_t> seen{start};
    const auto go = [&](uint32_t pc) {
        if (std::ranges::count(seen, pc) == 0) seen.push_back(pc);
    };
    for (size_t n = 0; n < seen.size(); ++n) {
        const uint32_t pc = seen[n];
        const Instruction& next = image.instructions[pc];
        const bool calls = (next.op == Op::Jal || next.op == Op::Jalr) && next.rd != kDiscard;
        if (n == kLongestSearch || next.reads(reg) || calls) return true;
        if (next.op == Op::Trap && trap_reads(static_cast<Trap>(next.imm), reg)) return true;
        if (next.op == Op::Jalr && (next.rs1 != kRa || reg == kA0)) return true;
        if (next.rd == reg || next.op == Op::Jalr || next.op == Op::Illegal) continue;
        if (next.is_branch() || next.op == Op::Jal) go(pc + next.imm);
        if (next.op != Op::Jal) go(pc + 1);
    }
    return false;
}

}  // namespace

Look examine_look(const Hart& hart, uint32_t address, uint32_t value) {
    const Image& image = *hart.image;
    const uint8_t reg = hart.next().rd;
    Registers x = hart.x;
    x[reg] = evaluate(hart.next(), value);
    uint32_t pc = hart.pc + 1;
    if (polls_again(image, pc, x, address)) return {true, {}};
    for (const Instruction* next; (next = &image.instructions[pc])->is_arithmetic(); ++pc) {
        if (next->reads(reg) || next->rd == reg) return {};
        x[next->rd] = evaluate(*next, x[next->rs1], x[next->rs2]);
    }
    const Instruction& branch = image.instructions[pc];
    if (hart.next().op != Op::Lw || !branch.is_branch() || (branch.rs1 == reg) == (branch.rs2 == reg)) return {};
    const bool taken = evaluate(branch, x[branch.rs1], x[branch.rs2]);
    const Wanted if_taken = taken_for(branch, reg, x[branch.rs1 == reg ? branch.rs2 : branch.rs1]);
    const Wanted wanted = taken ? if_taken : if_taken.opposite();
    if (!polls_again(image, taken ? pc + 1 : pc + branch.imm, x, address)) return {};
    if (!wanted.is_exact() && is_read_from(image, taken ? pc + branch.imm : pc + 1, reg)) return {};
    return {false, wanted};
}

}  // namespace xbench::riscv
