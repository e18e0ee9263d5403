// The two unpackers, which move values from L1 to SrcA, SrcB or Dst.
#pragma once

#include <array>

#include "tensix/state.h"
#include "tensix/unpacking.h"

namespace xbench::tensix {

class Unpackers {
public:
    explicit Unpackers(State& state) : state_(state) {}

    // UNPACR or UNPACR_NOP. False if it must wait for the matrix unit to give a bank back.
    bool execute(Thread& thread, uint32_t word);
    // SETDVALID.
    void give_banks(Thread& thread, uint32_t word);

private:
    void unpack(Thread& thread, uint32_t word);
    bool clear(Thread& thread, uint32_t word);
    void find_source(const Thread& thread, uint32_t context, Unpacking& job);
    void find_place(const Thread& thread, uint32_t context, Unpacking& job) const;
    void take_time(Thread& thread, uint32_t unit, uint32_t bytes, double cycles_per_byte, Cycle earliest,
                   Cycle extra = 0);
    void give_bank(Thread& thread, uint32_t unit, Party giver, Cycle time);

    State& state_;
    std::array<Cycle, 2> started_{}, free_{};
    double both_free_ = 0;
};

}  // namespace xbench::tensix
