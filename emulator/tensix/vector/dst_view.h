// Dst as the vector unit sees it: each load or store takes every other column of four rows.
#pragma once

#include "tensix/state.h"
#include "tensix/vector/instruction.h"

namespace xbench::tensix::vector {

class DstView {
public:
    explicit DstView(State& state) : state_(state) {}

    // The address of a load or store. It moves the row counter on, as the instruction's address mode says.
    uint32_t take_address(const Instruction& instruction);

    // Where in Dst a lane is, as row * 16 + column.
    static uint32_t place(uint32_t address, uint32_t lane) {
        return ((address % Dst::kRows & ~3) + lane / kRowLanes) * 16 + lane % kRowLanes * 2 + (address >> 1 & 1);
    }

    // `old` is for the formats that change half of a register.
    void load(uint32_t address, uint32_t format, const Lanes& old, Lanes& result);
    void store(uint32_t address, uint32_t format, const Lanes& values, Mask lanes);

    Thread* thread = nullptr;  // whose instructions these are

private:
    uint32_t resolve(uint32_t format) const;

    State& state_;
};

}  // namespace xbench::tensix::vector
