#include "tensix/vector/unit.h"

#include <utility>

namespace xbench::tensix::vector {

// The sequencer's clock counts only its own cycles, since two threads may use it out of the order of their times.
Cycle Unit::begin(Thread& thread) {
    if (std::exchange(state_.new_seed, false)) datapath_.seed(thread.config[state_.fields.seed]);
    datapath_.dst.thread = &thread;
    if (thread.now != last_end_) sequencer_.idle();
    return sequencer_.clock();
}

void Unit::end(Thread& thread, Cycle began) {
    const Cycle cycles = (sequencer_.clock() - began) * state_.costs.instruction;
    if (!cycles) return;
    state_.work(thread, &thread == &state_.threads.back() ? Party::kPackers : Party::kMath, thread.now,
                thread.now + cycles);
    last_end_ = thread.now += cycles;
    thread.vectors_done = thread.now + state_.costs.vector_latency;
}

void Unit::issue(Thread& thread, uint32_t word, const Instruction* of_sfpi, bool follows_at_once) {
    const Cycle began = begin(thread);
    if (!follows_at_once) sequencer_.allow_gap();
    sequencer_.run(of_sfpi ? *of_sfpi : datapath_.decoded(word));
    end(thread, began);
}

void Unit::run(Thread& thread, Replay& replay, const riscv::Step& step, riscv::Hart& hart) {
    if (step.vectors_held > kWritableRegisters) {
        throw Mistake(text("SFPI holds ", uint32_t{step.vectors_held},
                           " vectors at once here, and the chip has registers for ", kWritableRegisters,
                           ". Tenstorrent's compiler refuses that: keep some of them in dst_reg"));
    }
    if (step.vectors_held > thread.told.vectors_held)
        state_.observers.tell(&Observer::holds_vectors, thread.origin, thread.told.vectors_held = step.vectors_held);
    std::unique_ptr<Sfpi>& sfpi = sfpi_[thread.origin.site.thread];
    if (!sfpi) sfpi = std::make_unique<Sfpi>(datapath_, sequencer_);
    const Cycle began = begin(thread);
    sequencer_.allow_gap();
    sequencer_.replay = &replay;

    // The stack grows down from the statics, so nothing below it is in use.
    const std::span ram(reinterpret_cast<const uint32_t*>(hart.local.ram), abi::kRamBytes / 4);
    const size_t unused = std::min<size_t>((hart.x[riscv::kSp] - abi::kRamBase) / 4, ram.size());
    hart.x[step.result] = sfpi->run(step, hart.x, ram.subspan(unused));
    end(thread, began);
}

Bracket Unit::bracket() const {
    Bracket now;
    for (uint32_t index = 0; index < kWritableRegisters; ++index)
        now.registers[index] = datapath_.registers[index].lanes[0];
    return now;
}

void Unit::finish(Thread& thread) {
    if (datapath_.dst.thread != &thread) return;
    const Cycle began = sequencer_.clock();
    sequencer_.drain();
    sequencer_.allow_gap();
    end(thread, began);
}

}  // namespace xbench::tensix::vector
