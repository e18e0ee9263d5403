#include "machine/loops.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <tuple>

#include "machine/circular_buffers.h"
#include "machine/registers.h"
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
        : world_(world),
          processor_(processor),
          pc_(processor.pc),
          steps_(steps),
          clock_(processor.core->clock_epoch + processor.time) {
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
    Value arg(const Instruction& trap, int n) const {
        const Value value = state_.x[n ? trap.rs2 : trap.rs1];
        return {value.bits + bits(trap.imm, 16 * n, 16), value.drifts};
    }

    bool looks() const {
        if (!next().is_load()) return false;
        return (address() < L1::kBytes && !kArgs.contains(address())) || CountRegister::at(address(), world_.wormhole);
    }

    // Of the word in which the kernel counts its reads on a NoC.
    static uint32_t address_of_reads(uint32_t noc) {
        return abi::kFirmwareBase + offsetof(abi::Firmware, noc_reads_num_issued) + 4 * noc;
    }

    void start_turns_here() {
        loop = {};
        loop.pc = pc_;
        loaded_from_.fill(kNotLoaded);
        first_address_ = next().is_load() ? address() : 0;
    }

    bool turn() {
        // Reads end at once here, so that count need not grow.
        for (uint32_t noc = 0; noc < abi::kNocs; ++noc) state_.stored.erase(address_of_reads(noc));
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
        if (instruction.op == Op::Trap) return trap(instruction);
        if (a.drifts) return false;
        if (instruction.is_load()) return load(instruction, target);
        if (instruction.is_store()) return store(target, access_bytes(instruction), b);
        if (b.drifts) return false;
        if (instruction.is_branch()) {
            note_comparison(instruction, a.bits, b.bits);
            if (evaluate(instruction, a.bits, b.bits)) pc_ += instruction.imm - 1;
            return true;
        }
        if (instruction.op == Op::Vector || instruction.op == Op::Push) return false;
        pc_ = instruction.op == Op::Jal ? pc_ + instruction.imm - 1 : processor_.image->index_of(target & ~1u);
        return instruction.op != Op::Illegal && set(instruction.rd, {link});
    }

    bool set(uint8_t reg, Value value) {
        if (reg != riscv::kDiscard) state_.x[reg] = value;
        loaded_from_[reg] = kNotLoaded;
        return true;
    }

    std::optional<Value> word(uint32_t address) {
        if (const auto stored = state_.stored.find(address); stored != state_.stored.end()) return stored->second;
        if (riscv::kBusAddresses.contains(address)) return load_register(address);
        const uint8_t* bytes = processor_.readable(address, 4);
        if (!bytes) return std::nullopt;
        Value value;
        std::memcpy(&value.bits, bytes, 4);
        return value;
    }

    std::optional<Value> load_register(uint32_t address) {
        if (is_clock(address)) {
            // Each look finds it far on, which ends a delay, and also a loop that has a time limit.
            constexpr uint64_t kLeap = 0x1'4000'0001;
            loop.idle = false;
            return Value{static_cast<uint32_t>(address == kClockLow ? clock_ += kLeap : clock_ >> 32)};
        }
        if (const auto which = CountRegister::at(address, world_.wormhole)) {
            const PageCount& count = which->of(*processor_.core);
            if (count.latest().since > processor_.time) return std::nullopt;
            loop.polled_cb = which->cb;
            return Value{count.latest().stored};
        }
        if (!Niu::kAddresses.contains(address)) return std::nullopt;
        const Niu::Place place = Niu::place_of(address, world_.wormhole);
        if (place.what == Niu::kSend) return Value{};
        if (!place.count) return std::nullopt;
        const Niu& niu = processor_.core->nius[place.noc];
        if (place.count->stages == only(Stage::kReads) && steps_ > kIdleSearchSteps) {
            loop.idle = false;
            return word(address_of_reads(place.noc));
        }
        loop.polls_barrier = true;
        return Value{niu.value(*place.count, niu.pending(*place.count))};
    }

    bool store_register(uint32_t address, Value value) {
        const Niu::Place place = Niu::place_of(address, world_.wormhole);
        if (!Niu::kAddresses.contains(address) || place.what > Niu::kSend || value.drifts) return false;
        loop.idle = false;
        if (!nius_) nius_ = processor_.core->nius;
        Niu& niu = (*nius_)[place.noc];
        if (place.what != Niu::kSend) return niu.buffers[place.buffer].registers[place.what] = value.bits, true;
        try {
            return read(niu.request(place.buffer));
        } catch (const Unsupported&) {
            return false;
        }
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
        if (address < L1::kBytes && !kArgs.contains(address)) {
            const int poll = note_poll({false, processor_.core->number}, address & ~3u);
            if (instruction.op == Op::Lw) loaded_from_[instruction.rd] = poll;
        }
        return true;
    }

    bool store(uint32_t address, uint32_t bytes, Value value) {
        if (riscv::kBusAddresses.contains(address)) return store_register(address, value);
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

    bool trap(const Instruction& instruction) {
        const Trap trap = instruction.trap;
        const Value first = arg(instruction, 0), second = arg(instruction, 1);
        if (trap == Trap::kPageAddress) return set(instruction.rd, first);
        if (instruction.bounds_aside()) return true;
        loop.idle = false;
        if (trap >= Trap::kPrint) return true;
        if (first.drifts || second.drifts) return false;
        if (trap == Trap::kCbReserve || trap == Trap::kCbWait) return true;  // the code after it shows the rest
        if (trap != Trap::kSemaphoreWait && trap != Trap::kSemaphoreWaitMin) return false;
        const auto value = first.bits < L1::kBytes ? word(first.bits & ~3u) : std::nullopt;
        return value && !value->drifts && wanted_by(trap, second.bits).holds(value->bits);
    }

    bool read(Request request) {
        if (!request.is_read()) return false;
        const uint32_t bytes = request.transfer.bytes;
        auto node = world_.memories.node_at(request.transfer.peer);
        if (node && node->dram)
            std::tie(node->index, request.offset) = world_.chip.arch.resolve(node->index, request.offset);
        if (!node || bytes > kLongestPolledRead || !world_.memories.contains(*node, request.offset, bytes))
            return false;
        const uint8_t* source = world_.memories.to_read(*node, request.remote_range());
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
    uint64_t clock_;
    std::optional<std::array<Niu, abi::kNocs>> nius_;  // once it has stored to them
    std::array<int, riscv::kRegisters> loaded_from_;   // the poll that each register holds the value of
};

}  // namespace

bool sleeps_in_loop(World& world, Processor& processor) {
    // A loop that cannot sleep, such as one with a time limit, is examined ever more rarely.
    const uint32_t polls = ++processor.now.polls;
    if (polls < 2 || !std::has_single_bit(polls)) return false;
    Rehearsal rehearsal(world, processor, kIdleSearchSteps);
    if (!rehearsal.repeats() || !rehearsal.loop.idle) return false;

    for (const EndlessLoop::Poll& poll : rehearsal.loop.polls) processor.watched.push_back(poll.address);
    processor.now.polls = 0;
    world.scheduler.block(processor, Wait::kPolling, processor.watched.empty() ? 0 : processor.watched[0]);
    return true;
}

std::optional<EndlessLoop> find_endless_loop(World& world, const Processor& processor) {
    for (const auto search : {&Rehearsal::repeats_but_for_counters, &Rehearsal::repeats}) {
        Rehearsal rehearsal(world, processor, kEndlessSearchSteps);
        if (!rehearsal.skip_to_a_look()) break;
        if ((rehearsal.*search)()) return std::move(rehearsal.loop);
    }
    return std::nullopt;
}

bool all_loop_for_ever(World& world, std::span<Processor* const> processors) {
    using Word = std::pair<uint32_t, uint32_t>;  // a core and an address
    std::multimap<Word, const Processor*> looked_at, changed;
    for (const Processor* processor : processors) {
        const uint32_t core = processor->core->number;
        if (processor->now.state == Processor::State::kFinished) continue;
        if (processor->now.state == Processor::State::kBlocked && !processor->now.in_flight) {
            for (const uint32_t address : processor->watched) looked_at.insert({{core, address}, processor});
            continue;
        }
        const auto loop = find_endless_loop(world, *processor);
        if (!loop || (processor->now.in_flight && !loop->reads)) return false;
        for (const auto& poll : loop->polls)
            if (!poll.node.dram) looked_at.insert({{poll.node.index, poll.address}, processor});
        for (const uint32_t address : loop->changed) changed.insert({{core, address}, processor});
    }
    for (const auto& [word, writer] : changed)
        for (auto [reader, end] = looked_at.equal_range(word); reader != end; ++reader)
            if (reader->second != writer) return false;
    return true;
}

}  // namespace xbench
