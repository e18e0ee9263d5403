#include "machine/machine.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "machine/accesses.h"
#include "machine/loops.h"
#include "machine/traps.h"

namespace xbench {
namespace {

using State = Processor::State;

// The host's work is counted in interpreted instructions, and the rest at roughly what it takes.
constexpr uint64_t kWorkPerAdvance = 4'000'000;
constexpr uint64_t kStepWork = 20, kEventWork = 200, kComputeWork = 50, kBytesPerWork = 16;

// How far a processor may run past the others. That matters only to a polling loop that we did not recognise: it sees
// a change late, by this share of the time since the processor last met another, at most.
constexpr Cycle kLeastLead = 64, kLeadShare = 64;
// A compute thread seldom touches L1 itself, and is best left to work until it must wait.
constexpr Cycle kComputeLead = 1024;
constexpr Cycle kLongestSlice = 1 << 20;

// Until a recorded processor has run this many instructions every block counts, and after that about as many samples.
constexpr uint64_t kSamples = 16384;

// Where instructions are free, a loop that waits for another processor must still let time pass.
constexpr uint64_t kFreeInstructionsPerCycle = 256;

}  // namespace

void Machine::load(const Launch& launch) {
    settle();
    processors_.clear();
    world_.observers.clear();
    world_.compute_observers.clear();
    world_.journal = {};
    world_.journal.recording = launch.record_timeline;
    world_.network.reset(launch.draw);
    world_.scheduler.reset();
    world_.keeps_step = launch.keeps_step;
    world_.shake = launch.shake ? std::optional<Shake>(*launch.shake) : std::nullopt;
    world_.garbled = launch.garbled;
    transfers_.reset();
    world_.free = launch.free;

    processors_ = loader_.load(launch);
    for (Processor* processor : processors_) {
        processor->now.free_depth = launch.free.compute && processor->computes();
        // A profile must see each step, and free instructions must give their time back before one.
        processor->bus = launch.record_timeline || launch.free.may_cover(*processor) ? nullptr : &registers_;
        world_.delay(*processor);
        world_.scheduler.queue(*processor);
    }
}

void Machine::watch(Observer& observer) {
    world_.observers.push_back(&observer);
    world_.compute_observers.push_back(&observer);
}

bool Machine::advance() {
    for (uint64_t work = 0; work < kWorkPerAdvance;) {
        const Cycle next_turn = world_.scheduler.next_time();
        if (const auto event = world_.network.advance(next_turn))
            work += kEventWork + transfers_.handle(*event) / kBytesPerWork;
        else if (next_turn != noc::kNever)
            work += take_turn();
        else
            return false;
    }
    return true;
}

void Machine::drain_network() {
    for (Core& core : world_.cores) core.trail.clear();
    while (const auto event = world_.network.advance(noc::kNever)) transfers_.handle(*event);
}

void Machine::settle() {
    for (Core& core : world_.cores)
        if (core.backlog) core.backlog->end();
    world_.crew.dismiss();
}

bool Machine::has_finished() const {
    return std::ranges::all_of(processors_, [](const Processor* it) { return it->now.state == State::kFinished; });
}

bool Machine::is_going_nowhere() {
    return transfers_.only_reads_in_flight() && !world_.scheduler.has_events() &&
           all_loop_for_ever(world_, processors_);
}

uint64_t Machine::take_turn() {
    const Scheduler::Turn turn = world_.scheduler.take();
    if (turn.processor) return run(*turn.processor);
    return kEventWork + transfers_.handle_put_off(turn.event) / kBytesPerWork;
}

uint64_t Machine::run(Processor& processor) {
    const bool computes = processor.computes();
    const Cycle lead =
        std::max(computes ? kComputeLead : kLeastLead, (processor.time - processor.now.last_contact) / kLeadShare);
    const Cycle horizon = std::clamp(world_.scheduler.horizon(), processor.time, processor.time + kLongestSlice);
    const Cycle end = horizon + std::min(lead, computes ? kComputeLead : kLongestSlice);
    const uint64_t executed_before = processor.executed;
    uint64_t work = kStepWork;

    Core& core = *processor.core;
    if (core.last_to_run != &processor) world_.hand_in_trail(core);
    core.last_to_run = &processor;
    processor.now.state = State::kRunning;
    while (processor.now.state == State::kRunning) {
        if (processor.time >= end || work >= kWorkPerAdvance || interpret(processor, end))
            world_.scheduler.queue(processor);
        else if (processor.now.state == State::kRunning)
            step(processor), work += kStepWork;
    }
    return work + (processor.executed - executed_before) * (computes ? kComputeWork : 1);
}

bool Machine::interpret(Processor& processor, Cycle end) {
    if (processor.is_aside()) {
        const Cycle began = processor.time;
        const bool yielded = riscv::interpret(processor, kLongestAside);
        processor.time = began;
        return yielded;
    }
    if (processor.is_free()) {
        const Cycle began = processor.time, paid = processor.executed / kFreeInstructionsPerCycle;
        const bool yielded = riscv::interpret(processor, end - began);
        processor.time = began + processor.executed / kFreeInstructionsPerCycle - paid;
        return yielded;
    }
    if (const auto* is_free = world_.free.instructions_of(processor))
        return interpret_partly_free(processor, end, *is_free);
    if (!world_.journal.recording) return riscv::interpret(processor, end - processor.time);
    for (;;) {
        const bool yielded =
            riscv::interpret(processor, std::min(end - processor.time, 1 + processor.executed / kSamples));
        world_.observers.tell(&Observer::ran, processor);
        if (!yielded || processor.time >= end) return yielded;
    }
}

// From one jump to the next, a processor pays for the share of the instructions that are not free.
bool Machine::interpret_partly_free(Processor& processor, Cycle end, const std::vector<bool>& is_free) {
    for (;;) {
        const Cycle began = processor.time;
        const uint64_t first = processor.pc, before = processor.executed;
        const bool yielded = riscv::interpret(processor, 1);
        double all = 0, paid = 0;
        for (uint64_t at = first; at < first + processor.executed - before; ++at) {
            const double cycles = riscv::usual_cycles(processor.image->instructions[at]);
            all += cycles, paid += is_free.at(at) ? 0 : cycles;
        }
        const Cycle least = processor.executed / kFreeInstructionsPerCycle - before / kFreeInstructionsPerCycle;
        if (paid < all)
            processor.time = began + std::max<Cycle>(least, std::llround((processor.time - began) * paid / all));
        if (!yielded || processor.time >= end) return yielded;
    }
}

void Machine::step(Processor& processor) {
    const auto* free_instructions = world_.free.instructions_of(processor);
    const bool is_free = processor.is_free() || (free_instructions && free_instructions->at(processor.pc));
    const bool recording = world_.journal.recording;
    const uint32_t words = processor.next().takes_time() ? 1 : 2;
    world_.hand_in_trail(*processor.core);
    if (recording) world_.observers.tell(&Observer::begins_step, processor);
    const Cycle began = processor.time;
    const bool done = with_site([&] { return processor.site(); }, [&] { return handle(processor); });
    if (is_free || processor.is_aside()) processor.time = std::max(began, processor.now.last_contact);
    if (recording) world_.observers.tell(&Observer::ends_step, processor, done);
    processor.pc += done * words;
    processor.executed += done;
}

bool Machine::handle(Processor& processor) {
    using enum riscv::Op;
    const riscv::Instruction& instruction = processor.next();
    if (instruction.op == Trap) return trap(world_, processor);
    if (instruction.is_load()) return xbench::load(world_, registers_, processor);
    if (instruction.is_store()) return store(world_, registers_, processor);
    if (instruction.op == Vector) return registers_.step(processor, 0);
    if (instruction.op == Push) return registers_.push(processor, instruction.imm) && ++processor.time;
    if (instruction.op == Jalr) {
        throw Mistake(text("jumps to ", hex(processor.x[instruction.rs1] + instruction.imm),
                           ", which is not code. A pointer or the stack has been overwritten\n"
                           "Look for a store past the end of a local array"));
    }
    throw Mistake("runs an illegal instruction, as in abort() or __builtin_trap(), or after undefined behaviour");
}

}  // namespace xbench
