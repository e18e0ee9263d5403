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
    void run(Thread& thread, Replay& replay, const riscv::Step& step, riscv::Hart& hart);

    // The thread gives another unit an instruction.
    void pass_other(Thread& thread) {
        if (datapath_.dst.thread == &thread) sequencer_.pass_other();
    }
    // Lets what SFPLOADMACRO has scheduled run out.
    void finish(Thread& thread);

    Bracket bracket() const;
    uint64_t instructions() const { return sequencer_.instructions(); }

private:
    Cycle begin(Thread& thread);
    void end(Thread& thread, Cycle began);

    State& state_;
    Datapath datapath_;
    Sequencer sequencer_;
    std::array<std::unique_ptr<Sfpi>, kThreads> sfpi_;  // made when first used
    Cycle last_end_ = 0;
};

}  // namespace xbench::tensix::vector
