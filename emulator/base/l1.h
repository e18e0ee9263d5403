// A core's L1, with the marks that take loads and stores off the interpreter's fast path.
#pragma once

#include <algorithm>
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
class L1 {
public:
    static constexpr uint32_t kBytes = 1'572'864;
    static constexpr uint32_t kLineBytes = 16;
    // For each line, how many reasons there are to look closer at an access.
    using Guards = uint16_t[kBytes / kLineBytes];

    // What has put off its own reads and writes, and has marked their bytes.
    struct Debtor {
        virtual void settle() = 0;
    };
    enum Mark : uint8_t { kToBeRead = 1, kToBeWritten = 2 };

    // What is told of `load` and `store`, before the deed.
    struct Witness {
        virtual void loads(const L1& l1, Range range) = 0;
        virtual void stores(const L1& l1, Range range, const void* data) = 0;
    };

    // Only the debtor may use these directly, or anyone while there is neither a debtor nor a witness.
    uint8_t bytes[kBytes];
    Guards access_guards;  // for loads and stores alike
    Guards store_guards;
    Debtor* debtor;
    Witness* witness;

    // For values that are only passed on.
    const uint8_t* to_read(Range range) { return after(kToBeWritten, range); }
    uint8_t* to_write(Range range) { return after(kToBeRead | kToBeWritten, range); }

    // For values that may steer a kernel, and for those that a kernel works out.
    const uint8_t* load(Range range) {
        const uint8_t* data = to_read(range);
        if (witness) witness->loads(*this, range);
        return data;
    }
    void store(Range range, const void* data) {
        uint8_t* to = to_write(range);
        if (witness) witness->stores(*this, range, data);
        std::memcpy(to, data, range.size());
    }
    uint32_t word(uint32_t address) {
        uint32_t value;
        std::memcpy(&value, load({address, address + 4}), sizeof value);
        return value;
    }

    void prefetch_after(size_t address) const {
        __builtin_prefetch(bytes + address + 512);
        __builtin_prefetch(access_guards + address / kLineBytes + 64);
    }

    void mark(Mark mark, Range range) {
        marked_ = marked_.end ? Range{std::min(marked_.start, range.start), std::max(marked_.end, range.end)} : range;
        for (uint8_t *it = first_mark(range), *end = end_mark(range); it < end; ++it) *it |= mark;
    }
    void clear_marks() {
        std::fill(first_mark(marked_), end_mark(marked_), 0);
        marked_ = {};
    }

    static Range lines(Range range) { return {range.start / kLineBytes, (range.end + kLineBytes - 1) / kLineBytes}; }

    static void guard(Guards& guards, Range range, int change) {
        for (size_t line = lines(range).start, end = lines(range).end; line < end; ++line) guards[line] += change;
    }

    static uint32_t count_guards(const Guards& guards, Range range) {
        return std::accumulate(guards + lines(range).start, guards + lines(range).end, uint32_t{0});
    }

private:
    static constexpr uint32_t kMarkedBytes = 256;

    uint8_t* first_mark(Range range) { return marks_ + range.start / kMarkedBytes; }
    uint8_t* end_mark(Range range) { return marks_ + (range.end + kMarkedBytes - 1) / kMarkedBytes; }

    uint8_t* after(uint8_t marks, Range range) {
        const auto is_marked = [marks](uint8_t it) { return it & marks; };
        if (marked_.overlaps(range) && std::any_of(first_mark(range), end_mark(range), is_marked)) debtor->settle();
        return bytes + range.start;
    }

    Range marked_;  // no mark lies outside it
    alignas(64) uint8_t marks_[kBytes / kMarkedBytes];
};

}  // namespace xbench
