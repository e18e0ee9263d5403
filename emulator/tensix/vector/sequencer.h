// When instructions run: one a cycle but for stalls, with SFPLOADMACRO's beside them.
#pragma once

#include "tensix/vector/datapath.h"
#include "tensix/vector/replay.h"

namespace xbench::tensix::vector {

class Sequencer {
public:
    explicit Sequencer(Datapath& datapath) : datapath_(datapath) {}

    void run(const Instruction& instruction);
    // The same for one of SFPI's, which the replay buffer has not seen yet.
    void issue(const Instruction& instruction);

    // Cycles have passed with no instruction. What SFPLOADMACRO has scheduled heeds only those of other instructions.
    void idle() {
        if (!overlapping()) ++clock_;
    }
    void pass_other() {
        allow_gap();
        if (overlapping()) pass_cycle(nullptr);
    }

    // The same as issuing SFPNOPs that read nothing, and false if that cannot be done at once.
    bool skip(uint32_t count) {
        if (recording() || overlapping() || unblocked_ > clock_) return false;
        clock_ += count;
        instructions_ += count;
        unfinished_ = nullptr;
        return true;
    }

    // Lets what SFPLOADMACRO has scheduled run out.
    void drain();

    // Whether the instruction would have to wait for an operand.
    bool would_stall(const Instruction& instruction) const { return operands_ready(instruction) > clock_; }

    // Cycles may pass before the next instruction.
    void allow_gap() { unfinished_ = nullptr; }

    bool recording() const { return replay->is_recording(); }
    Cycle clock() const { return clock_; }
    uint64_t instructions() const { return instructions_; }

    Replay* replay = nullptr;  // of the thread whose step is in hand

private:
    static constexpr uint32_t kMacroParts = 4, kDelays = 8;

    struct Scheduled {
        Instruction instruction;
        Part part;
        uint32_t delay;
        bool counts_instructions;  // and not cycles
    };

    void transfer(Instruction instruction);
    void start(const Instruction& instruction);
    void require_spacing(const Instruction& instruction);
    Cycle operands_ready(const Instruction& instruction) const;
    bool overlapping() const { return !scheduled_.empty() || datapath_.owes_results(); }
    void pass_cycle(const Instruction* issued);
    void schedule(const Instruction& load);
    Instruction from_sequence(const Instruction& load, Part part, uint32_t bits);

    Datapath& datapath_;
    Cycle clock_ = 1;
    Cycle unblocked_ = 0;  // when the unit next takes something other than SFPNOP
    Cycle all_ready_ = 0;
    const Register* unfinished_ = nullptr;  // the result of the latest instruction, if that was a raw multiplication
    uint64_t instructions_ = 0;
    std::vector<Scheduled> scheduled_;
};

}  // namespace xbench::tensix::vector
