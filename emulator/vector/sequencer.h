// When instructions run: one a cycle but for stalls, with the replay buffer before them and SFPLOADMACRO's beside them.
#pragma once

#include <optional>
#include <span>

#include "vector/datapath.h"

namespace xbench::vector {

class Sequencer {
public:
    explicit Sequencer(Datapath& datapath) : datapath_(datapath) {}

    void issue(const Instruction& instruction);

    // The same as issuing SFPNOPs that read nothing, and false if that cannot be done at once.
    bool skip(uint32_t count) {
        if (to_record_ || overlapping() || unblocked_ > clock_) return false;
        clock_ += count;
        instructions_ += count;
        stalled_ = false;
        unfinished_ = nullptr;
        return true;
    }

    // Lets what SFPLOADMACRO has scheduled run out.
    void drain();

    // Whether the instruction would have to wait for an operand.
    bool would_stall(const Instruction& instruction) const { return operands_ready(instruction) > clock_; }

    // Cycles may pass before the next instruction.
    void allow_gap() { unfinished_ = nullptr; }

    bool recording() const { return to_record_; }
    std::span<const std::optional<Instruction>> recorded() const { return buffer_; }
    Cycle clock() const { return clock_; }
    uint64_t instructions() const { return instructions_; }

private:
    static constexpr uint32_t kMacroParts = 4, kDelays = 8;
    static constexpr Cycle kWaitCycles = 8;  // of STALLWAIT, which starts each function. Fitted to a Blackhole.

    struct Scheduled {
        Instruction instruction;
        Part part;
        uint32_t delay;
        bool counts_instructions;  // and not cycles
    };

    void replay(uint32_t word);
    void run(const Instruction& instruction);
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
    bool stalled_ = false;                  // the latest instruction had to wait
    const Register* unfinished_ = nullptr;  // the result of the latest instruction, if that was a raw multiplication
    uint64_t instructions_ = 0;
    std::vector<Scheduled> scheduled_;

    std::array<std::optional<Instruction>, 32> buffer_;
    uint32_t record_at_ = 0, to_record_ = 0;
    bool runs_while_recording_ = false;
};

}  // namespace xbench::vector
