// A core's L1, with the marks that take loads and stores off the interpreter's fast path.
#pragma once

#include <cstdint>
#include <cstring>
#include <numeric>

namespace xbench {

// Bytes from `start` up to, but not including, `end`.
struct Range {
    uint32_t start = 0, end = 0;

    uint32_t size() const { return end - start; }
    constexpr bool contains(uint32_t address) const { return start <= address && address < end; }
    bool overlaps(Range other) const { return start < other.end && other.start < end; }
    bool operator==(const Range&) const = default;
};

// It lives in zeroed pages that the host provides on first touch, so it has no constructor.
struct L1 {
    static constexpr uint32_t kBytes = 1'572'864;
    static constexpr uint32_t kLineBytes = 16;
    // For each line, how many reasons there are to look closer at an access.
    using Guards = uint16_t[kBytes / kLineBytes];

    uint8_t bytes[kBytes];
    Guards access_guards;  // for loads and stores alike
    Guards store_guards;

    uint32_t word(uint32_t address) const {
        uint32_t value;
        std::memcpy(&value, bytes + address, sizeof value);
        return value;
    }
    void set_word(uint32_t address, uint32_t value) { std::memcpy(bytes + address, &value, sizeof value); }

    static Range lines(Range range) { return {range.start / kLineBytes, (range.end + kLineBytes - 1) / kLineBytes}; }

    static void guard(Guards& guards, Range range, int change) {
        for (size_t line = lines(range).start, end = lines(range).end; line < end; ++line) guards[line] += change;
    }

    static uint32_t count_guards(const Guards& guards, Range range) {
        return std::accumulate(guards + lines(range).start, guards + lines(range).end, uint32_t{0});
    }
};

}  // namespace xbench
