// A value for each byte of a memory, kept as ranges that have the same one. Untouched bytes take no room.
#pragma once

#include <cstdint>
#include <iterator>
#include <map>

#include "base/l1.h"

namespace xbench::races {

template <typename Value>
class Intervals {
public:
    // Calls `change(part, value)` for parts that together are exactly `range`.
    template <typename Change>
    void update(Range range, Change change) {
        auto part = parts_.upper_bound(range.start);
        if (part != parts_.end() && part->second.start < range.start) split(part, range.start);
        for (uint32_t at = range.start; at < range.end; ++part) {
            if (part == parts_.end() || part->second.start > at) {
                const uint32_t end = part == parts_.end() ? range.end : std::min(range.end, part->second.start);
                part = parts_.emplace_hint(part, end, Part{at, {}});
            } else if (part->first > range.end) {
                part = split(part, range.end);
            }
            change(Range{at, part->first}, part->second.value);
            at = part->first;
            absorb_previous(part);
        }
    }

    const Value* find(uint32_t address) const {
        const auto part = parts_.upper_bound(address);
        return part != parts_.end() && part->second.start <= address ? &part->second.value : nullptr;
    }

private:
    struct Part {
        uint32_t start;
        Value value;
    };
    using Iterator = typename std::map<uint32_t, Part>::iterator;

    // Gives the lower piece.
    Iterator split(Iterator part, uint32_t at) {
        const Iterator lower = parts_.emplace_hint(part, at, part->second);
        part->second.start = at;
        return lower;
    }

    void absorb_previous(Iterator part) {
        if (part == parts_.begin()) return;
        const Iterator previous = std::prev(part);
        if (previous->first != part->second.start || previous->second.value != part->second.value) return;
        part->second.start = previous->second.start;
        parts_.erase(previous);
    }

    std::map<uint32_t, Part> parts_;  // by their ends
};

}  // namespace xbench::races
