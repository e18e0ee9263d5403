// What the instructions compute in each lane, bit for bit as tt-isa-documentation gives it.
#pragma once

#include "tensix/vector/instruction.h"

namespace xbench::tensix::vector {

// a * b + c, after each of a and c has had its sign bit XORed with the given one.
void multiply_add(const Lanes& a, uint32_t a_sign, const Lanes& b, const Lanes& c, uint32_t c_sign, bool wormhole,
                  Lanes& result);

// SFPLUT and SFPLUTFP32, which find their operands in the first seven registers.
void look_up(const Instruction& instruction, const RegisterFile& registers, bool wormhole, Lanes& result);

// Any other instruction that only works out one register from others. `random` is for stochastic rounding.
void evaluate(const Instruction& instruction, const Lanes& random, Lanes& result);

// `chosen` in the lanes of the mask, and `rest` in the others.
void fill(uint32_t bits, Lanes& result);
void blend(Mask mask, const Lanes& chosen, const Lanes& rest, Lanes& result);

Mask negative_lanes(const Lanes& lanes);
Mask equal_lanes(const Lanes& left, const Lanes& right);
Mask lanes_naming(const Lanes& indices, uint32_t index);   // in their low four bits
Mask lesser_lanes(const Lanes& left, const Lanes& right);  // by `rank`

// Each lane's generator is a shift register.
constexpr uint32_t next_random(uint32_t state) {
    return ~(state >> 31 ^ state >> 21 ^ state >> 1 ^ state) << 31 | state >> 1;
}

}  // namespace xbench::tensix::vector
