// Which lanes an instruction changes.
#pragma once

#include "tensix/vector/instruction.h"

namespace xbench::tensix::vector {

class Flags {
public:
    Mask enabled() const { return now_.flags | ~now_.in_use; }
    uint32_t depth() const { return depth_; }
    Mask flags() const { return now_.flags; }

    void set(Mask lanes, Mask flags) { now_.flags = (now_.flags & ~lanes) | (flags & lanes); }
    void narrow(Mask lanes, Mask condition) { set(lanes, condition & now_.in_use); }
    void push();
    void pop();
    void complement();
    void combine_into_top(Mask condition, bool either);

    // SFPENCC, SFPPUSHC or SFPPOPC.
    void execute(const Instruction& instruction);

private:
    struct State {
        Mask flags, in_use;
    };

    // Modes 1 to 15 of SFPPUSHC and SFPPOPC, which change one state by another.
    static State combined(uint32_t mode, State changed, State other);

    State now_{kAllLanes, kAllLanes};  // as the firmware leaves it
    std::array<State, 8> stack_{};
    uint32_t depth_ = 0;
};

}  // namespace xbench::tensix::vector
