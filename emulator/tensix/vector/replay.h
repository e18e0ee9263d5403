// A thread's replay buffer. It is the vector unit's concern since what SFPI records names values, and not registers.
#pragma once

#include <array>
#include <cstdint>

#include "tensix/vector/instruction.h"

namespace xbench::tensix::vector {

class Replay {
public:
    static constexpr uint32_t kSlots = 32;

    struct Slot {
        uint32_t word = 0;
        bool is_of_sfpi = false;
        Instruction instruction{};
    };

    void start_recording(uint32_t first, uint32_t count, bool runs) { next_ = first, left_ = count, runs_ = runs; }
    bool is_recording() const { return left_; }
    uint32_t next_slot() const { return next_ % kSlots; }

    // Gives whether the instruction is to run as well.
    bool record(uint32_t word, const Instruction* of_sfpi = nullptr) {
        Slot& slot = slots_[next_++ % kSlots];
        --left_;
        slot.word = word;
        if ((slot.is_of_sfpi = of_sfpi)) slot.instruction = *of_sfpi;
        return runs_;
    }

    const Slot& operator[](uint32_t number) const { return slots_[number % kSlots]; }
    const std::array<Slot, kSlots>& slots() const { return slots_; }

private:
    std::array<Slot, kSlots> slots_;
    uint32_t next_ = 0, left_ = 0;
    bool runs_ = false;
};

}  // namespace xbench::tensix::vector
