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

constexpr Check kDetectorChecks[] = {Check::ReadBarrier, Check::WriteSource, Check::Race,
                                     Check::LostSignal,  Check::PassedValue, Check::Unwritten,
                                     Check::LeftState,   Check::L1Cache,     Check::InFlight};

bool increments(const Launch::Kernel& kernel) {
    return std::ranges::any_of(kernel.image->instructions,
                               [](const riscv::Instruction& it) { return it.is(abi::Trap::kAtomicAdd); });
}

}  // namespace

void Machine::start(Launch launch, Waivers waivers) {
    launch_ = std::move(launch);
    world_.checks = launch_.checks;
    world_.waivers = std::move(waivers);
    world_.waived.clear();
    replaying_ = false;
    begin({});
    rewind_.start(world_.races && std::ranges::any_of(launch_.kernels, increments));
}

void Machine::begin(races::Hindsight hindsight) {
    processors_.clear();
    fault_ = cause_ = std::nullopt;
    advances_ = 0;
    world_.journal = {};
    world_.journal.recording = launch_.record_timeline;
    if (launch_.record_timeline) world_.journal.path = std::make_shared<profile::Path>();
    world_.network.reset(launch_.draw);
    world_.scheduler.reset(launch_.free_compute);
    shake_ = launch_.shake ? std::optional<Shake>(*launch_.shake) : std::nullopt;
    transfers_.reset(shake_ ? &*shake_ : nullptr);
    world_.races.reset();
    processors_ = loader_.load(launch_);
    if (std::ranges::any_of(kDetectorChecks, [&](Check check) { return world_.checks[check]; }))
        world_.races = std::make_unique<races::Detector>(world_, processors_, std::move(hindsight));
    for (Processor* processor : processors_) {
        delay(*processor);
        world_.scheduler.queue(*processor);
    }
}

void Machine::delay(Processor& processor) {
    if (shake_)
        processor.time += shake_->processor_delay(processor.kernel * world_.tensixes.size() + processor.tensix->core);
}

Machine::Status Machine::conclude() {
    if (outcome() != Status::kFinished || !world_.races) return outcome();
    world_.races->check_left_state();
    races::Hindsight hindsight = world_.races->hindsight();
    if (std::exchange(replaying_, true) || hindsight.empty()) return Status::kFinished;
    Journal first = std::move(world_.journal);
    rewind_.restore();
    begin(std::move(hindsight));
    world_.journal.prints = std::move(first.prints);
    world_.journal.muted = true;
    return Status::kRunning;
}

void Machine::look_for_cause() {
    if (!world_.races || fault_->unsupported || std::ranges::count(kDetectorChecks, fault_->check)) return;
    for (Tensix& tensix : world_.tensixes) tensix.trail.clear();
    try {
        while (const auto event = world_.network.advance(noc::kNever)) transfers_.handle(*event);
    } catch (Fault& race) {
        cause_ = std::move(race);
    }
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
                return conclude();
        }
    } catch (Fault& fault) {
        fault_ = std::move(fault);
        look_for_cause();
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
    if (!turn.tensix) return kEventWork + transfers_.handle_put_off(turn.cb) / kBytesPerWork;
    world_.scheduler.publish(*turn.tensix, turn.cb, turn.pages, turn.push, turn.time);
    return kStepWork;
}

uint64_t Machine::run(Processor& processor) {
    const Cycle lead = std::max(kLeastLead, (processor.time - processor.now.last_contact) / kLeadShare);
    const Cycle horizon = std::clamp(world_.scheduler.horizon(), processor.time, processor.time + kLongestSlice);
    const Cycle end = horizon + std::min(lead, kLongestSlice);
    const uint64_t executed_before = processor.executed;
    uint64_t work = kStepWork;
    Tensix& tensix = *processor.tensix;
    if (world_.races && tensix.last_to_run != &processor) world_.races->follow_trail(tensix);
    tensix.last_to_run = &processor;
    processor.now.state = State::kRunning;
    while (processor.now.state == State::kRunning) {
        if (processor.time >= end || work >= kWorkPerAdvance || interpret(processor, end))
            world_.scheduler.queue(processor);
        else
            work += step(processor);
    }
    return work + processor.executed - executed_before;
}

bool Machine::interpret(Processor& processor, Cycle end) {
    profile::Path* const path = world_.journal.path.get();
    if (!path) return riscv::interpret(processor, end - processor.time);
    for (;;) {
        const bool yielded = riscv::interpret(processor, std::min(end - processor.time, path->slice(processor)));
        path->ran(processor);
        if (!yielded || processor.time >= end) return yielded;
    }
}

uint64_t Machine::step(Processor& processor) {
    const riscv::Instruction& instruction = processor.next();
    const bool looks_up = instruction.op == riscv::Op::Trap && riscv::is_lookup(instruction.imm);
    if (!looks_up) check_stack(world_, processor);
    if (!looks_up && world_.races) world_.races->follow_trail(*processor.tensix);
    profile::Path* const path = world_.journal.path.get();
    if (path) path->begin_step(processor);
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
    if (done && instruction.op == riscv::Op::Trap && !looks_up && !instruction.is(abi::Trap::kExit)) delay(processor);
    if (path) path->end_step(done);
    processor.pc += done;
    processor.executed += done;
    const bool computed =
        instruction.op == riscv::Op::Trap && instruction.imm >= static_cast<int32_t>(abi::Trap::kFirstCompute);
    return computed ? kComputeWork : kStepWork;
}

}  // namespace xbench
