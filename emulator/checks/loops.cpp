#include "checks/loops.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <tuple>

#include "machine/accesses.h"
#include "machine/circular_buffers.h"
#include "machine/request.h"
#include "machine/transfers.h"
#include "machine/traps.h"

namespace xbench {
namespace {

using abi::Trap;
using riscv::Instruction;
using riscv::Op;

// How many instructions each search runs before it gives up.
constexpr int kIdleSearchSteps = 256, kEndlessSearchSteps = 30'000;
// A longer read is not a poll.
constexpr uint32_t kLongestPolledRead = 256;

// A value that `drifts` may differ from turn to turn, like a counter. A loop is endless if none steers it.
struct Value {
    uint32_t bits = 0;
    bool drifts = false;

    bool operator==(const Value&) const = default;
};

struct State {
    std::array<Value, riscv::kRegisters> x;
    std::map<uint32_t, Value> stored;  // whole words, over the real memory

    bool operator==(const State&) const = default;
};

class Rehearsal {
public:
    Rehearsal(World& world, const Processor& processor, int steps)
        : world_(world), processor_(processor), pc_(processor.pc), steps_(steps) {
        for (int reg = 0; reg < riscv::kRegisters; ++reg) state_.x[reg].bits = processor.x[reg];
        loaded_from_.fill(kNotLoaded);
        start_turns_here();
    }

    // Runs to the first instruction that looks outside the processor, and starts turns there. Failing that, here.
    bool skip_to_a_look() {
        for (const int last = steps_ - steps_ / 3; steps_ > last && !looks();)
            if (!step()) return false;
        start_turns_here();
        return true;
    }

    // Brent's cycle detection, on the state at the start of each turn.
    bool repeats() {
        State saved = state_;
        for (int turns = 1; turn(); ++turns) {
            if (state_ == saved) return true;
            if (std::has_single_bit(static_cast<unsigned>(turns))) saved = state_;
        }
        return false;
    }

    // Marks what changes over a turn as drifting, until a turn changes nothing else.
    bool repeats_but_for_counters() {
        loop.idle = false;
        if (!turn()) return false;
        for (State before = state_; turn(); before = state_) {
            bool settled = true;
            const auto widen = [&](Value& now, Value then) {
                now.drifts |= then.drifts || now.bits != then.bits;
                settled &= now.drifts == then.drifts;
            };
            for (int reg = 0; reg < riscv::kRegisters; ++reg) widen(state_.x[reg], before.x[reg]);
            for (auto& [address, value] : state_.stored) {
                settled &= before.stored.contains(address);
                widen(value, before.stored[address]);
            }
            if (settled) return true;
        }
        return false;
    }

    EndlessLoop loop;

private:
    static constexpr int kNotLoaded = -1;

    const Instruction& next() const { return processor_.image->instructions[pc_]; }
    uint32_t address() const { return state_.x[next().rs1].bits + next().imm; }
    Value& arg(int n) { return state_.x[riscv::kA0 + n]; }

    bool looks() const {
        if (next().is_load()) return address() < L1::kBytes && !kArgs.contains(address());
        const auto trap = static_cast<Trap>(next().imm);
        return next().op == Op::Trap &&
               (trap == Trap::kCbCanReserve || trap == Trap::kCbCanWait || trap == Trap::kBarrierDone);
    }

    void start_turns_here() {
        loop = {};
        loop.pc = pc_;
        loaded_from_.fill(kNotLoaded);
        first_address_ = next().is_load() ? address() : 0;
    }

    bool turn() {
        do {
            if (!step()) return false;
        } while (pc_ != loop.pc || (next().is_load() && address() != first_address_));
        return true;
    }

    // False if the instruction does, or might one day do, something other than go round.
    bool step() {
        if (steps_-- <= 0) return false;
        const Instruction& instruction = next();
        const Value a = state_.x[instruction.rs1], b = state_.x[instruction.rs2];
        const uint32_t target = address();
        const uint32_t link = riscv::Image::address_of(++pc_);
        if (instruction.is_arithmetic())
            return set(instruction.rd, {evaluate(instruction, a.bits, b.bits), a.drifts || b.drifts});
        if (a.drifts) return false;
        if (instruction.is_load()) return load(instruction, target);
        if (instruction.is_store()) return store(target, access_bytes(instruction), b);
        if (b.drifts) return false;
        if (instruction.is_branch()) {
            note_comparison(instruction, a.bits, b.bits);
            if (evaluate(instruction, a.bits, b.bits)) pc_ += instruction.imm - 1;
            return true;
        }
        if (instruction.op == Op::Vector) return false;
        if (instruction.op == Op::Trap) return trap(instruction.imm);
        pc_ = instruction.op == Op::Jal ? pc_ + instruction.imm - 1 : processor_.image->index_of(target & ~1u);
        return instruction.op != Op::Illegal && set(instruction.rd, {link});
    }

    bool set(uint8_t reg, Value value) {
        if (reg != riscv::kDiscard) state_.x[reg] = value;
        loaded_from_[reg] = kNotLoaded;
        return true;
    }

    std::optional<Value> word(uint32_t address) const {
        if (const auto stored = state_.stored.find(address); stored != state_.stored.end()) return stored->second;
        if (is_clock(address)) return Value{0, true};
        const uint8_t* bytes = readable(processor_, address, 4);
        if (!bytes) return std::nullopt;
        Value value;
        std::memcpy(&value.bits, bytes, 4);
        return value;
    }

    int note_poll(Node node, uint32_t address) {
        const auto same = [&](const EndlessLoop::Poll& poll) { return poll.node == node && poll.address == address; };
        const int index = std::ranges::find_if(loop.polls, same) - loop.polls.begin();
        if (index == std::ssize(loop.polls)) loop.polls.push_back({node, address});
        return index;
    }

    bool load(const Instruction& instruction, uint32_t address) {
        const auto value = word(address & ~3u);
        if (!value || loop.polls.size() > kLongestPolledRead) return false;
        set(instruction.rd, {evaluate(instruction, value->bits >> address % 4 * 8), value->drifts});
        loop.idle &= !value->drifts;
        if (address < L1::kBytes && !kArgs.contains(address)) {
            const int poll = note_poll({false, processor_.tensix->core}, address & ~3u);
            if (instruction.op == Op::Lw) loaded_from_[instruction.rd] = poll;
        }
        return true;
    }

    bool store(uint32_t address, uint32_t bytes, Value value) {
        const uint32_t aligned = address & ~3u, shift = address % 4 * 8, mask = ~0u >> (32 - 8 * bytes) << shift;
        const auto old = word(aligned);
        if (!old || state_.stored.size() > kLongestPolledRead) return false;
        const Value now{(old->bits & ~mask) | (value.bits << shift & mask), value.drifts || (bytes < 4 && old->drifts)};
        state_.stored[aligned] = now;
        if (address < L1::kBytes) {
            loop.idle = false;
            if (now != *old && std::ranges::count(loop.changed, aligned) == 0) loop.changed.push_back(aligned);
        }
        return true;
    }

    void note_comparison(const Instruction& branch, uint32_t a, uint32_t b) {
        const int left = loaded_from_[branch.rs1], right = loaded_from_[branch.rs2];
        if ((left == kNotLoaded) == (right == kNotLoaded)) return;
        EndlessLoop::Poll& poll = loop.polls[std::max(left, right)];
        const bool is_signed = branch.op == Op::Blt || branch.op == Op::Bge;
        const bool less = is_signed ? riscv::as_signed(a) < riscv::as_signed(b) : a < b;
        poll.operand = left == kNotLoaded ? a : b;
        if (branch.op == Op::Beq || branch.op == Op::Bne)
            poll.relation = a == b ? "differ from" : "equal";
        else if (left != kNotLoaded)
            poll.relation = less ? "be at least" : "be below";
        else
            poll.relation = less ? "be at most" : "be above";
    }

    bool trap(uint32_t number) {
        const auto trap = static_cast<Trap>(number);
        if (trap == Trap::kDelay) return true;
        if (trap >= Trap::kPrintValue && trap <= Trap::kMark) {
            loop.idle = false;
            return true;
        }
        std::array<uint32_t, 8> args;
        for (int n = 0; n < 8; ++n) args[n] = arg(n).bits;
        const auto steady = [&](std::initializer_list<int> used) {
            return std::ranges::none_of(used, [&](int n) { return arg(n).drifts; });
        };
        if (riscv::is_lookup(number)) return set(riscv::kA0, {look_up(processor_, trap, args[0]), arg(0).drifts});
        if (!steady({0, 1})) return false;
        switch (trap) {
            case Trap::kCbCanReserve:
            case Trap::kCbCanWait:
                if (args[0] >= abi::kMaxCbs) return false;
                loop.polled_cb = args[0];
                return set(riscv::kA0,
                           {has_pages(processor_.tensix->cbs[args[0]], trap == Trap::kCbCanReserve, args[1])});
            case Trap::kBarrierDone:
                loop.polls_barrier = true;
                return steady({4}) && set(riscv::kA0, {barrier_holds(processor_, args.data())});
            case Trap::kBarrier:
                loop.idle = false;
                return args[0] == abi::pending::kReads || barrier_holds(processor_, args.data());
            case Trap::kCbReserve:
            case Trap::kCbWait:
                loop.idle = false;
                return args[0] < abi::kMaxCbs &&
                       has_pages(processor_.tensix->cbs[args[0]], trap == Trap::kCbReserve, args[1]);
            case Trap::kSemaphoreWait:
            case Trap::kSemaphoreWaitMin: {
                const auto value = word(args[0] & ~3u);
                loop.idle = false;
                if (!value || value->drifts || args[0] >= L1::kBytes) return false;
                note_poll({false, processor_.tensix->core}, args[0] & ~3u);
                return wanted_by(trap, args[1]).holds(value->bits);
            }
            case Trap::kRead:
                return steady({2, 3, 4}) && read(args);
            default:
                return false;
        }
    }

    bool read(const std::array<uint32_t, 8>& args) {
        auto ports = processor_.now.ports;
        Request request = decode_request(Trap::kRead, args.data(), command_buffer(ports, args[4]), {});
        const uint32_t bytes = request.transfer.bytes;
        auto node = world_.memories.node_at(request.transfer.peer);
        if (node && node->dram)
            std::tie(node->index, request.offset) = world_.chip.arch.resolve(node->index, request.offset);
        if (!node || bytes > kLongestPolledRead || !world_.memories.contains(*node, request.offset, bytes))
            return false;
        const uint8_t* source = world_.memories.at(*node, request.remote_range());
        for (uint32_t byte = 0; byte < bytes; ++byte) {
            note_poll(*node, (request.offset + byte) & ~3u);
            if (!store(request.local + byte, 1, {source[byte]})) return false;
        }
        loop.reads = true;
        loop.idle = false;
        return true;
    }

    World& world_;
    const Processor& processor_;
    State state_;
    uint32_t pc_, first_address_;
    int steps_;
    std::array<int, riscv::kRegisters> loaded_from_;  // the poll that each register holds the value of
};

}  // namespace

std::optional<EndlessLoop> find_idle_loop(World& world, const Processor& processor) {
    Rehearsal rehearsal(world, processor, kIdleSearchSteps);
    if (rehearsal.repeats() && rehearsal.loop.idle) return std::move(rehearsal.loop);
    return std::nullopt;
}

std::optional<EndlessLoop> find_endless_loop(World& world, const Processor& processor) {
    for (const auto search : {&Rehearsal::repeats_but_for_counters, &Rehearsal::repeats}) {
        Rehearsal rehearsal(world, processor, kEndlessSearchSteps);
        if (!rehearsal.skip_to_a_look()) break;
        if ((rehearsal.*search)()) return std::move(rehearsal.loop);
    }
    return std::nullopt;
}

}  // namespace xbench
