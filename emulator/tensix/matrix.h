// The matrix unit: its arithmetic, its moves among SrcA, SrcB and Dst, and when each can start.
#pragma once

#include <array>

#include "tensix/arithmetic.h"
#include "tensix/state.h"

namespace xbench::tensix {

class Matrix {
public:
    explicit Matrix(State& state) : state_(state) {}

    // False if the instruction must wait for an unpacker to fill a bank.
    bool execute(Thread& thread, uint32_t word);

    // A bit for SrcA and one for SrcB, if the instruction waits for it.
    static uint32_t needed_sources(uint32_t word);

    // Those that multiply, add or pool. At its peak the unit starts one in each cycle.
    uint64_t calculations() const { return calculations_; }

private:
    struct Setup {
        uint32_t dst_base;
        Format a;
        Precision precision;  // in the first phase
    };

    // matrix.cpp
    Setup read_setup(const Thread& thread) const;
    void calculate(Thread& thread, uint32_t word);
    void clear_dst(Thread& thread, uint32_t word);
    void clear_sources(uint32_t word);
    void give_back(Thread& thread, uint32_t sources, uint32_t kept, bool flips = true);
    // Blackhole takes it from the bank of `source`, unless the thread has switched that off for `switch_of`.
    Format format_of(const Thread& thread, uint32_t source, uint32_t switch_of) const;
    bool is_wide(const Thread& thread) const;
    void apply_mode(Thread& thread, uint32_t word);
    void wait_for_restart(Thread& thread);
    // Rows of Dst cannot be read until a write to them is done.
    Cycle& ready_at(uint32_t row) { return ready_[row % Dst::kRows / 4]; }

    // moves.cpp
    void move_to_dst(Thread& thread, uint32_t word);
    void move_from_dst(Thread& thread, uint32_t word);
    void move_between_sources(Thread& thread, uint32_t word);
    void rearrange_b(Thread& thread, uint32_t word);

    State& state_;
    Cached<Setup> setup_;
    std::array<Cycle, Dst::kRows / 4> ready_{};
    Cycle pause_ = 0;  // until the unit takes an instruction of another kind than the last
    Opcode paused_by_{};
    Cycle restarts_at_ = 0;
    uint64_t calculations_ = 0;
};

}  // namespace xbench::tensix
