// What a hand-written loop is waiting for, worked out from the instructions after its load.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

namespace xbench::riscv {

struct Hart;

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

// The hart's next instruction is about to load `value` from `address`.
Look examine_look(const Hart& hart, uint32_t address, uint32_t value);

}  // namespace xbench::riscv
