// Finds hand-written polling loops in a binary, so that their loads can happen at exactly the right time.
#include <algorithm>
#include <array>
#include <bitset>

#include "riscv/image.h"

namespace xbench::riscv {
namespace {

constexpr int kLongestLoop = 96;
// Compilers copy a loop's test to just before it.
constexpr int kLongestPreamble = 12;
// From a load to the branch that tests it.
constexpr size_t kLongestTest = 6;

bool jumps(const Instruction& instruction) {
    return instruction.is_branch() || (instruction.op == Op::Jal && instruction.rd == kDiscard);
}

// Calls, and traps that may wait, make a loop more than a wait.
bool only_waits(const Instruction& instruction) {
    if (instruction.op == Op::Trap) return instruction.trap == abi::Trap::kPageAddress || instruction.bounds_aside();
    return instruction.op < Op::Push || jumps(instruction);
}

// A loop that reads over the NoC stores to its registers, and then polls them in a loop of its own.
bool fetches(std::span<const Instruction> loop) {
    const auto stores = std::ranges::find_if(loop, &Instruction::is_store);
    return std::any_of(stores, loop.end() - 1,
                       [](const Instruction& it) { return jumps(it) && it.imm <= 0 && it.imm > -4; });
}

bool steers(std::span<const Instruction> code) {
    std::bitset<kRegisters> loaded;
    loaded[code[0].rd] = true;
    for (const Instruction& next : code.subspan(1, std::min(kLongestTest, code.size() - 1))) {
        const bool uses = loaded[next.rs1] || loaded[next.rs2];
        if (next.op == Op::Jalr) return loaded[kA0];
        if (next.is_branch() && uses) return true;
        loaded[next.rd] = uses && next.is_arithmetic();
    }
    return false;
}

// Whether control can go from the instruction at `from` to one that `is_sought`. A return may follow any call.
template <typename Predicate>
bool leads_to(std::span<const Instruction> code, size_t from, Predicate is_sought) {
    std::vector<bool> seen(code.size());
    for (std::vector<size_t> open{from + 1}; !open.empty();) {
        const size_t at = open.back();
        open.pop_back();
        if (at >= code.size() || seen[at]) continue;
        seen[at] = true;
        const Instruction& next = code[at];
        const bool leaves = next.op == Op::Jalr && next.rd == kDiscard;
        if (is_sought(next) || (leaves && next.rs1 != kRa)) return true;
        for (size_t call = 0; leaves && call < code.size(); ++call)
            if ((code[call].op == Op::Jal || code[call].op == Op::Jalr) && code[call].rd == kRa)
                open.push_back(call + 1);
        if (leaves) continue;
        if (jumps(next)) open.push_back(at + next.imm);
        if ((next.is_branch() || !jumps(next)) && !next.is(abi::Trap::kExit)) open.push_back(at + 1);
    }
    return false;
}

// A load that the kernel will not repeat, whatever it gives, is no poll. The repeat may be a copy, or a wait.
void unmark_single_loads(std::span<Instruction> code) {
    for (size_t at = 0; at < code.size(); ++at) {
        const Instruction load = code[at];
        if (!load.steers || load.polls) continue;
        code[at].steers = leads_to(code, at, [&](const Instruction& it) {
            return (it.steers && it.op == load.op && it.imm == load.imm) || it.is(abi::Trap::kSemaphoreWait) ||
                   it.is(abi::Trap::kSemaphoreWaitMin);
        });
    }
}

// The loads, by position in the loop, that read one address on every turn and alone decide a way out.
std::bitset<kLongestLoop> polling_loads(std::span<const Instruction> loop) {
    struct Value {
        bool varies = false;  // from turn to turn, even if memory stays as it is
        std::bitset<kLongestLoop> loads;
    };
    const int length = static_cast<int>(loop.size());
    std::array<Value, kRegisters> values;
    std::bitset<kLongestLoop> in_inner_loop, polling;
    for (int at = 0; at < length; ++at) {
        values[loop[at].rd].varies = true;
        if (jumps(loop[at]) && at + loop[at].imm > 0)
            for (int inner = at + loop[at].imm; inner <= at; ++inner) in_inner_loop.set(inner);
    }
    for (int at = 0; at < length; ++at) {
        const Instruction& instruction = loop[at];
        const Value &a = values[instruction.rs1], &b = values[instruction.rs2];
        Value result{a.varies || b.varies || in_inner_loop[at], a.loads | b.loads};
        if (instruction.is_load() && instruction.rs1 != kSp) result.loads.set(at);
        const int target = at + instruction.imm;
        if (instruction.is_branch() && !result.varies && (target <= 0 || target >= length)) polling |= result.loads;
        values[instruction.rd] = result;
    }
    return polling;
}

}  // namespace

void mark_polling_loads(std::span<Instruction> instructions) {
    for (int last = 0; last < static_cast<int>(instructions.size()); ++last) {
        Instruction& back = instructions[last];
        back.steers = back.is_load() && steers(instructions.subspan(last));
        if (!jumps(back) || back.imm > 0 || back.imm <= -kLongestLoop) continue;
        const int first = last + back.imm;
        const auto loop = instructions.subspan(first, last - first + 1);
        if (!std::ranges::all_of(loop, only_waits)) continue;
        const auto polling = polling_loads(loop);
        if (fetches(loop)) {
            for (Instruction& it : loop) it.polls |= polling.any() && it.is_store();
            continue;
        }
        const bool fenced = std::ranges::any_of(loop, [](const Instruction& it) { return it.fenced && !it.is_load(); });
        for (size_t at = 0; at < loop.size(); ++at) {
            if (!polling[at]) continue;
            Instruction& load = loop[at];
            load.polls = true;
            load.fenced |= fenced;
            for (int before = first - 1; before >= std::max(0, first - kLongestPreamble); --before) {
                Instruction& copy = instructions[before];
                if (!only_waits(copy)) break;
                if (copy.op == load.op && copy.rs1 == load.rs1 && copy.imm == load.imm) {
                    copy.polls = true;
                    copy.fenced |= fenced;
                }
                if (copy.rd == load.rs1) break;
            }
        }
    }
    unmark_single_loads(instructions);
}

}  // namespace xbench::riscv
