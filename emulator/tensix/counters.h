// The counters by which instructions step through L1 and the registers.
#pragma once

#include <array>
#include <cstdint>

#include "tensix/config.h"

namespace xbench::tensix {

// It has a mark to which it can go back, like a carriage.
struct Counter {
    uint32_t mask;
    uint32_t value = 0, mark = 0;

    void set(uint32_t to) { value = mark = to & mask; }
    void add(uint32_t amount) { value = (value + amount) & mask; }
    void add_to_mark(uint32_t amount) { set(mark + amount); }
    void step(uint32_t amount, bool from_mark, bool clears = false) {
        clears ? set(0) : from_mark ? add_to_mark(amount) : add(amount);
    }
};

// The documents' RWCs, for the matrix unit and the vector unit.
struct RowCounters {
    std::array<Counter, 2> sources{{{63}, {63}}};
    Counter dst{1023};
    uint32_t phase = 0;
    bool upper_modes = false;

    // The address mode that an instruction's field selects.
    uint32_t selected(uint32_t mode, const Config& config, const Fields& fields) const {
        return fields.wormhole && (upper_modes || config[fields.upper_address_modes]) ? mode | 4 : mode;
    }
    void apply_mode(uint32_t mode, const Config& config, const Fields& fields, bool steps_phase = true);
    void set(uint32_t word);        // SETRWC
    void increment(uint32_t word);  // INCRWC
};

// The documents' ADCs, of one unpacker or of the packers: X, Y, Z and W of where values come from, and of where they
// go.
struct AddressCounters {
    struct Channel : std::array<Counter, 4> {
        Channel() : array{{{0x3FFFF}, {0x1FFF}, {0xFF}, {0xFF}}} {}

        uint32_t x() const { return (*this)[0].value; }
        uint32_t y() const { return (*this)[1].value; }
        uint32_t z() const { return (*this)[2].value; }
        uint32_t w() const { return (*this)[3].value; }
    };

    Channel from, to;

    // The X of `to` is the last value to take.
    uint32_t count() const { return to.x() + 1 - from.x(); }

    void execute(uint32_t word);
    void apply_pack_mode(uint32_t mode);
};

}  // namespace xbench::tensix
