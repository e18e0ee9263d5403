// One core's vector unit. It takes instructions from the threads, and SFPI's steps from their processors.
#pragma once

#include <memory>

#include "riscv/interpreter.h"
#include "tensix/state.h"
#include "tensix/vector/sfpi.h"

namespace xbench::tensix::vector {

// Each call moves the thread's time past its work.
class Unit {
public:
    explicit Unit(State& state) : state_(state), datapath_(state), sequencer_(datapath_) {}

    // `of_sfpi` stands for the word, if SFPI recorded it.
    void issue(Thread& thread, uint32_t word, const Instruction* of_sfpi, bool follows_at_once);
    // For the steps that follow, with nothing else between them.
    Sfpi& take_up(Thread& thread, uint32_t number, Replay& replay);
    void run(Thread& thread, Sfpi& sfpi, const riscv::Step& step, riscv::Hart& hart) {
        if (step.vectors_held > thread.told.vectors_held) [[unlikely]]
            hold_vectors(thread, step.vectors_held);
        const Cycle began = begin(thread);
        sequencer_.allow_gap();
        const uint32_t result = sfpi.run(step, hart);
        hart.x[step.result] = result;
        end(thread, began);
    }

    // The thread gives another unit an instruction.
    void pass_other(Thread& thread) {
        if (datapath_.dst.thread == &thread) sequencer_.pass_other();
    }
    // Lets what SFPLOADMACRO has scheduled run out.
    void finish(Thread& thread);

    Bracket bracket() const;
    uint64_t instructions() const { return sequencer_.instructions(); }

private:
    void serve(Thread& thread) {
        if (state_.new_seed) [[unlikely]]
            state_.new_seed = false, datapath_.seed(thread.config[state_.fields.seed]);
        datapath_.dst.thread = &thread;
    }
    void hold_vectors(Thread& thread, uint32_t count);

    // The sequencer's clock counts only its own cycles, since two threads may use it out of the order of their times.
    Cycle begin(const Thread& thread) {
        if (thread.now != last_end_) sequencer_.idle();
        return sequencer_.clock();
    }

    void end(Thread& thread, Cycle began) {
        const Cycle cycles = (sequencer_.clock() - began) * state_.costs->instruction;
        if (!cycles) return;
        state_.work(thread, &thread == &state_.threads.back() ? Party::kPackers : Party::kMath, thread.now,
                    thread.now + cycles);
        last_end_ = thread.now += cycles;
        thread.vectors_done = thread.now + state_.costs->vector_latency;
    }

    State& state_;
    Datapath datapath_;
    Sequencer sequencer_;
    std::array<std::unique_ptr<Sfpi>, kThreads> sfpi_;  // made when first used
    Cycle last_end_ = 0;
};

}  // namespace xbench::tensix::vector
