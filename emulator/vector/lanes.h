// The values that the vector unit works on: 32 lanes of 32 bits.
#pragma once

#include <array>
#include <cstdint>

#include "compute/host.h"
#include "compute/vectorised.h"
#include "vector_abi.h"

namespace xbench::vector {

using namespace abi::vector;
using compute::Cycle;
using compute::Fault;
using compute::join;
using compute::Unsupported;

constexpr uint32_t kLanes = 32;
constexpr uint32_t kRowLanes = 8;  // the lanes form four rows

using Lanes = std::array<uint32_t, kLanes>;
using Mask = uint32_t;  // a bit for each lane
constexpr Mask kAllLanes = ~0u;

struct Register {
    alignas(64) Lanes lanes{};
    Cycle ready = 0;  // when an instruction can read it without a stall
};

// The LRegs. The first eight can be written, and the rest hold constants.
constexpr uint32_t kWritableRegisters = 8, kZeroRegister = 9, kOneRegister = 10, kMinusOneRegister = 11;
constexpr uint32_t kFirstTemplateRegister = 12;  // as a destination, these store the instruction for SFPLOADMACRO
constexpr uint32_t kLaneIdRegister = 15;
constexpr uint32_t kMacroRegister = 16;  // only SFPLOADMACRO's instructions reach it
constexpr uint32_t kDiscardRegister = 17;
using RegisterFile = std::array<Register, kDiscardRegister + 1>;

constexpr uint32_t kSign = 0x8000'0000, kExponent = 0x7F80'0000, kMantissa = 0x007F'FFFF;
constexpr uint32_t kHiddenBit = kMantissa + 1, kOne = 0x3F80'0000;

constexpr uint32_t exponent_of(uint32_t x) { return x >> 23 & 0xFF; }
constexpr bool is_negative(uint32_t x) { return x >> 31; }
// Floats and sign-magnitude integers as two's complement ones in the same order, with -0 below +0.
constexpr int32_t rank(uint32_t x) { return is_negative(x) ? x ^ ~kSign : x; }

// `result` may be what `value` reads, lane for lane.
template <typename Function>
void set_lanes(Lanes& result, Function value) {
#pragma GCC ivdep
    for (uint32_t lane = 0; lane < kLanes; ++lane) result[lane] = value(lane);
}

template <typename Function>
Mask lanes_where(Function holds) {
    Mask mask = 0;
    for (uint32_t lane = 0; lane < kLanes; ++lane) mask |= uint32_t{holds(lane)} << lane;
    return mask;
}

}  // namespace xbench::vector
