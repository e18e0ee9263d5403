#include "tensix/vector/unit.h"

namespace xbench::tensix::vector {

void Unit::issue(Thread& thread, uint32_t word, const Instruction* of_sfpi, bool follows_at_once) {
    serve(thread);
    const Cycle began = begin(thread);
    if (!follows_at_once) sequencer_.allow_gap();
    sequencer_.run(of_sfpi ? *of_sfpi : datapath_.decoded(word));
    end(thread, began);
}

Sfpi& Unit::take_up(Thread& thread, uint32_t number, Replay& replay) {
    serve(thread);
    sequencer_.replay = &replay;
    if (!sfpi_[number]) sfpi_[number] = std::make_unique<Sfpi>(datapath_, sequencer_);
    return *sfpi_[number];
}

void Unit::hold_vectors(Thread& thread, uint32_t count) {
    if (count > kWritableRegisters) {
        throw Mistake(text("SFPI holds ", count, " vectors at once here, and the chip has registers for ",
                           kWritableRegisters, ". Tenstorrent's compiler refuses that: keep some of them in dst_reg"));
    }
    state_.observers.tell(&Observer::holds_vectors, thread.origin, thread.told.vectors_held = count);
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
