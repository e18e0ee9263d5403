#include "riscv/looks.h"

#include <algorithm>
#include <bitset>
#include <cstring>
#include <utility>
#include <vector>

#include "riscv/interpreter.h"

namespace xbench::riscv {
namespace {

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
bool polls_again(const Hart& hart, uint32_t pc, Registers x, uint32_t address) {
    for (int step = 0; step < kLongestTurn; ++step) {
        const Instruction& next = hart.image->instructions[pc];
        const uint32_t from = x[next.rs1] + next.imm;
        // After a fence the compiler loads its variables anew, such as the base of the semaphores.
        const uint8_t* variable = next.op == Op::Lw && from >= abi::kRamBase ? hart.readable(from, 4) : nullptr;
        if (variable)
            std::memcpy(&x[next.rd], variable, 4);
        else if (next.is_load())
            return next.polls && from == address;
        else if (next.is_arithmetic())
            x[next.rd] = evaluate(next, x[next.rs1], x[next.rs2]);
        else if (next.op == Op::Jal || (next.is_branch() && evaluate(next, x[next.rs1], x[next.rs2])))
            pc += next.imm - 1;
        else if (!next.is_branch())
            return false;
        ++pc;
    }
    return false;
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

Outlook foresee(const Hart& hart, uint32_t address, uint32_t value) {
    Outlook outlook{hart.x, hart.pc};
    auto& [x, pc, goes_round, words, word_count] = outlook;
    Registers before;
    uint32_t pc_before = hart.image->outside();
    for (int step = 0; step < 2 * kLongestTurn; ++step, ++pc) {
        const Instruction& next = hart.image->instructions[pc];
        if (next.is_arithmetic()) {
            x[next.rd] = evaluate(next, x[next.rs1], x[next.rs2]);
        } else if (next.is_branch() || (next.op == Op::Jal && next.rd == kDiscard)) {
            if (next.op == Op::Jal || evaluate(next, x[next.rs1], x[next.rs2])) pc += next.imm - 1;
        } else if (!next.is_load()) {
            break;
        } else if (const uint32_t from = x[next.rs1] + next.imm; (from & ~3u) == address) {
            x[next.rd] = evaluate(next, value >> from % 4 * 8);
            if ((goes_round = std::exchange(pc_before, pc) == pc && x == before)) break;
            before = x;
        } else {
            const uint8_t* bytes = hart.readable(from & ~3u, 4);
            if (!bytes) break;
            if (from < L1::kBytes && std::count(words.begin(), words.begin() + word_count, from & ~3u) == 0) {
                if (word_count == words.size()) break;
                words[word_count++] = from & ~3u;
            }
            uint32_t word;
            std::memcpy(&word, bytes, sizeof word);
            x[next.rd] = evaluate(next, word >> from % 4 * 8);
        }
    }
    return outlook;
}

bool matters(const Hart& hart, uint32_t address, uint32_t value, uint32_t other) {
    Outlook first = foresee(hart, address, value), second = foresee(hart, address, other);
    const uint8_t loaded = hart.next().rd;
    if (first.pc != second.pc || first.goes_round != second.goes_round) return true;
    if (first.x[loaded] != second.x[loaded] && is_read_from(*hart.image, first.pc, loaded)) return true;
    first.x[loaded] = second.x[loaded];
    return first.x != second.x;
}

Look examine_look(const Hart& hart, uint32_t address, uint32_t value) {
    const Image& image = *hart.image;
    const uint8_t reg = hart.next().rd;
    const Sequel sequel(image, hart.pc, hart.x, value);
    const auto& [x, pc, derived, is_plain] = sequel;
    const Instruction& next = image.instructions[pc];
    const bool writes_back = next.is_store() && derived[next.rs2] && x[next.rs1] + next.imm == address;
    if (polls_again(hart, pc, x, address) || !any_is_read_from(image, pc + writes_back, derived)) return {true, {}};

    if (!next.is_branch() || derived[next.rs1] == derived[next.rs2]) return {};
    const bool taken = sequel.takes(next);
    if (!polls_again(hart, taken ? pc + 1 : pc + next.imm, x, address)) return {};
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
