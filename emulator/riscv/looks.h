// What a hand-written loop is waiting for, worked out from the instructions after its load.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "riscv/interpreter.h"

namespace xbench::riscv {

// The values that end a wait: `span` + 1 of them from `low` on, wrapping round. Or those that pass a loop's `test`.
struct Wanted {
    uint32_t low, span;
    std::function<bool(uint32_t)> test = {};

    static Wanted equal(uint32_t value) { return {value, 0}; }
    static Wanted at_least(uint32_t value) { return {value, ~value}; }

    bool holds(uint32_t value) const { return test ? test(value) : value - low <= span; }
    bool is_exact() const { return !test && span == 0; }
    Wanted opposite() const { return {low + span + 1, ~span - 1}; }
};

struct Look {
    bool shows_nothing = false;    // the loop will look again, or the value is only dropped or written back
    std::optional<Wanted> wanted;  // the loop ends, and makes no other use of the value
};

// Where a hart gets to, until it first does something that shows.
struct Outlook {
    Registers x;
    uint32_t pc;
    bool goes_round = false;          // for ever, unless what it loads changes
    std::array<uint32_t, 4> words{};  // of L1, that it loads on the way
    uint32_t word_count = 0;
};

// The hart's next instruction loads the register at `address`, which is taken to keep this value.
Outlook foresee(const Hart& hart, uint32_t address, uint32_t value);
// Whether the hart would do anything else with the other value.
bool matters(const Hart& hart, uint32_t address, uint32_t value, uint32_t other);

// The hart's next instruction is about to load `value` from `address`.
Look examine_look(const Hart& hart, uint32_t address, uint32_t value);

}  // namespace xbench::riscv
