// One core's vector unit, driven by the steps in a compute kernel's code.
#pragma once

#include "riscv/interpreter.h"
#include "vector/sfpi.h"

namespace xbench::vector {

class Unit {
public:
    Unit(compute::Registers& tiles, bool wormhole)
        : datapath_(tiles, wormhole), sequencer_(datapath_), sfpi_(datapath_, sequencer_) {}

    void run(const Step& step, riscv::Hart& hart);

    // Ends a stretch of vector work, and gives the cycles that it took.
    Cycle settle();

    uint64_t instructions() const { return sequencer_.instructions(); }

private:
    Datapath datapath_;
    Sequencer sequencer_;
    Sfpi sfpi_;
    Cycle settled_ = sequencer_.clock();
};

}  // namespace xbench::vector
