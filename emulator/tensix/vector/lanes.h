// The values that the vector unit works on: 32 lanes of 32 bits.
#pragma once

#include <array>
#include <cstdint>

#include "base/bits.h"
#include "base/fault.h"
#include "base/text.h"
#include "base/vectorised.h"
#include "tensix/formats.h"
#include "vector_abi.h"

namespace xbench::tensix::vector {

using namespace abi::vector;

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

}  // namespace xbench::tensix::vector
