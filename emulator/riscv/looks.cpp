#include "riscv/looks.h"

#include <algorithm>
#include <bitset>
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

using Marked = std::bitset<kRegisters>;

bool any_is_read_from(const Image& image, uint32_t start, Marked registers) {
    for (uint8_t reg = 1; reg < kDiscard; ++reg)
        if (registers[reg] && is_read_from(image, start, reg)) return true;
    return false;
}

// The arithmetic that follows a load, up to the first instruction of another kind.
struct Sequel {
    Sequel(const Image& image, uint32_t load, Registers registers, uint32_t value) : x(registers), pc(load + 1) {
        const Instruction& loads = image.instructions[load];
        x[loads.rd] = evaluate(loads, value);
        derived[loads.rd] = true;
        for (const Instruction* next; (next = &image.instructions[pc])->is_arithmetic(); ++pc) {
            x[next->rd] = evaluate(*next, x[next->rs1], x[next->rs2]);
            derived[next->rd] = derived[next->rs1] || derived[next->rs2];
            is_plain &= !derived[next->rd] && next->rd != loads.rd;
        }
    }

    bool takes(const Instruction& branch) const { return evaluate(branch, x[branch.rs1], x[branch.rs2]); }

    Registers x;
    uint32_t pc;
    Marked derived;        // from the value
    bool is_plain = true;  // nothing has been worked out from it
};

}  // namespace

Look examine_look(const Hart& hart, uint32_t address, uint32_t value) {
    const Image& image = *hart.image;
    const uint8_t reg = hart.next().rd;
    const Sequel sequel(image, hart.pc, hart.x, value);
    const auto& [x, pc, derived, is_plain] = sequel;
    const Instruction& next = image.instructions[pc];
    const bool writes_back = next.is_store() && derived[next.rs2] && x[next.rs1] + next.imm == address;
    if (polls_again(image, pc, x, address) || !any_is_read_from(image, pc + writes_back, derived)) return {true, {}};

    if (!next.is_branch() || derived[next.rs1] == derived[next.rs2]) return {};
    const bool taken = sequel.takes(next);
    if (!polls_again(image, taken ? pc + 1 : pc + next.imm, x, address)) return {};
    const bool is_used = any_is_read_from(image, taken ? pc + next.imm : pc + 1, derived);
    if (is_plain && hart.next().op == Op::Lw) {
        const Wanted if_taken = taken_for(next, reg, x[next.rs1 == reg ? next.rs2 : next.rs1]);
        const Wanted wanted = taken ? if_taken : if_taken.opposite();
        return wanted.is_exact() || !is_used ? Look{false, wanted} : Look{};
    }
    if (is_used) return {};
    const auto test = [&image, &next, taken, load = hart.pc, registers = hart.x](uint32_t other) {
        return Sequel(image, load, registers, other).takes(next) == taken;
    };
    return {false, Wanted{0, 0, test}};
}

}  // namespace xbench::riscv
