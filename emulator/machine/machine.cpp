#include "machine/machine.h"

#include <algorithm>

#include "checks/deadlock.h"
#include "machine/accesses.h"
#include "machine/text.h"
#include "machine/traps.h"

namespace xbench {
namespace {

using State = Processor::State;

// The host's work is counted in interpreted instructions, and the rest at roughly what it takes.
constexpr uint64_t kWorkPerAdvance = 4'000'000;
constexpr uint64_t kStepWork = 20, kEventWork = 200, kComputeWork = 4000, kBytesPerWork = 16;
// Searching for endless loops this seldom costs under 1% of a long run.
constexpr uint64_t kAdvancesPerLoopSearch = 16;

// How far a processor may run past the others. That matters only to a polling loop that we did not recognise: it sees
// a change late, by this share of the time since the processor last met another, at most.
constexpr Cycle kLeastLead = 64, kLeadShare = 64;
constexpr Cycle kLongestSlice = 1 << 20;

}  // namespace

void Machine::start(Launch launch) {
    launch_ = std::move(launch);
    processors_.clear();
    fault_.reset();
    advances_ = 0;
    world_.checks = launch_.checks;
    world_.journal = {};
    world_.journal.recording = launch_.record_timeline;
    world_.network.reset();
    world_.scheduler.reset();
    transfers_.reset();
    processors_ = loader_.load(launch_);
    for (Processor* processor : processors_) world_.scheduler.queue(*processor);
}

Machine::Status Machine::advance() {
    if (fault_) return Status::kFaulted;
    try {
        for (uint64_t work = 0; work < kWorkPerAdvance;) {
            const Cycle next_turn = world_.scheduler.next_time();
            if (const auto event = world_.network.advance(next_turn))
                work += kEventWork + transfers_.handle(*event) / kBytesPerWork;
            else if (next_turn != noc::kNever)
                work += take_turn();
            else
                return outcome();
        }
    } catch (Fault& fault) {
        fault_ = std::move(fault);
        return Status::kFaulted;
    }
    const bool search = ++advances_ % kAdvancesPerLoopSearch == 0 && world_.checks[Check::Deadlock] &&
                        transfers_.only_reads_in_flight() && !world_.scheduler.has_late_counts();
    return search && all_loop_for_ever(world_, processors_) ? outcome() : Status::kRunning;
}

Machine::Status Machine::outcome() const {
    const auto finished = [](const Processor* processor) { return processor->now.state == State::kFinished; };
    return std::ranges::all_of(processors_, finished) ? Status::kFinished : Status::kDeadlocked;
}

uint64_t Machine::take_turn() {
    const Scheduler::Turn turn = world_.scheduler.take();
    if (turn.processor) return run(*turn.processor);
    world_.scheduler.publish(*turn.tensix, turn.cb, turn.pages, turn.push, turn.time);
    return kStepWork;
}

uint64_t Machine::run(Processor& processor) {
    const Cycle lead = std::max(kLeastLead, (processor.time - processor.now.last_contact) / kLeadShare);
    const Cycle horizon = std::clamp(world_.scheduler.horizon(), processor.time, processor.time + kLongestSlice);
    const Cycle end = horizon + std::min(lead, kLongestSlice);
    const uint64_t executed_before = processor.executed;
    uint64_t work = kStepWork;
    processor.now.state = State::kRunning;
    while (processor.now.state == State::kRunning) {
        if (processor.time >= end || work >= kWorkPerAdvance || riscv::interpret(processor, end - processor.time))
            world_.scheduler.queue(processor);
        else
            work += step(processor);
    }
    return work + processor.executed - executed_before;
}

uint64_t Machine::step(Processor& processor) {
    const riscv::Instruction& instruction = processor.next();
    const bool looks_up = instruction.op == riscv::Op::Trap && riscv::is_lookup(instruction.imm);
    if (!looks_up) check_stack(world_, processor);
    bool done;
    if (instruction.op == riscv::Op::Trap)
        done = trap(world_, transfers_, processor);
    else if (instruction.is_load())
        done = load(world_, processor);
    else if (instruction.is_store())
        done = store(world_, processor);
    else if (instruction.op == riscv::Op::Jalr)
        throw Fault{{processor.site(), text("jumps to ", hex(processor.x[instruction.rs1] + instruction.imm),
                                            ", which is not code. A pointer or the stack has been overwritten")}};
    else
        throw Fault{{processor.site(),
                     "runs an illegal instruction, as in abort() or __builtin_trap(), or after undefined behaviour"}};
    processor.pc += done;
    processor.executed += done;
    const bool computed =
        instruction.op == riscv::Op::Trap && instruction.imm >= static_cast<int32_t>(abi::Trap::kFirstCompute);
    return computed ? kComputeWork : kStepWork;
}

}  // namespace xbench
