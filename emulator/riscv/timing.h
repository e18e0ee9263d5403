// What instructions cost beyond their one cycle. emu/model/costs.py gives the values and their meanings.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "riscv/instruction.h"

namespace xbench::riscv {

struct Timing {
    int multiply, ram_load, l1_load;  // cycles until the result can be used
    double l1_store;
    double fetch, vector_fetch;  // more for an instruction that is not in the cache
    bool pipelines_multiplies, coalesces_stores;
};

// The divider takes the dividend four bits at a time.
constexpr uint32_t divide_stall(Op op, uint32_t dividend, uint32_t divisor) {
    if (divisor <= 1) return 1;
    if ((op == Op::Div || op == Op::Rem) && as_signed(dividend) < 0) dividend = -dividend;
    return std::min<uint32_t>(1 + (std::bit_width(dividend | 1) + 3) / 4 * 4, 32);
}

// Where the operands are not known.
inline double usual_cycles(const Instruction& instruction) {
    const bool divides = instruction.op >= Op::Div && instruction.op <= Op::Remu;
    if (!instruction.takes_time()) return 0;
    return 1 + (divides ? divide_stall(Op::Divu, 1 << 16, 2) : instruction.stall);
}

// Stores wait here for L1, which is slow to take part of a line. The processor stalls only when the queue is full.
class StoreQueue {
public:
    StoreQueue() = default;
    explicit StoreQueue(const Timing& timing)
        : partial_(static_cast<int64_t>(timing.l1_store * kTicks)), coalesces_(timing.coalesces_stores) {}

    // Takes a store at the cycle `now`, and gives its stall.
    int64_t add(int64_t now, uint32_t address, uint32_t bytes) {
        const bool joins = coalesces_ && (address ^ last_) < kLineBytes && address - last_ + 4 <= 8;
        last_ = address;
        if (joins) {
            if ((filled_ += bytes) == kLineBytes) empty_at_ -= partial_ - kTicks;
            return 0;
        }
        filled_ = bytes;
        empty_at_ = std::max(empty_at_, now * kTicks) + partial_;
        return std::max<int64_t>(empty_at_ - kEntries * partial_ - now * kTicks, 0) / kTicks;
    }

private:
    static constexpr int64_t kTicks = 16;  // in a cycle
    static constexpr int64_t kEntries = 4;
    static constexpr uint32_t kLineBytes = 16;

    int64_t partial_ = 0, empty_at_ = 0;
    uint32_t last_ = ~0u, filled_ = 0;
    bool coalesces_ = false;
};

}  // namespace xbench::riscv
