// Bytes that reads fetch from outside the tensor, or unpackers from outside the pages, that they were meant for.
#pragma once

#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "machine/memories.h"

namespace xbench {

// Another read may have a right to the same bytes, so a read is known by both of its ends.
class Strays {
public:
    struct Read {
        uint32_t core, local;
        Node far;
        Range range;  // at the far end
    };

    // An unpacker's read has no near end, so the ticket of its instruction stands for that.
    static Read unpacking(uint32_t core, uint64_t ticket, Range range) {
        return {core, static_cast<uint32_t>(range.start + ticket), {false, core}, range};
    }

    void add(const Read& read, Range stray) { ranges_[key(read)].insert({stray.start, stray.end}); }
    void add(const Strays& others) {
        for (const auto& [key, ranges] : others.ranges_) ranges_[key].insert(ranges.begin(), ranges.end());
    }

    // The part of the read's range that strays, which may be empty.
    Range part_of(const Read& read) const {
        if (const auto found = ranges_.find(key(read)); found != ranges_.end())
            for (const auto& [start, end] : found->second)
                if (read.range.overlaps({start, end}))
                    return {std::max(start, read.range.start), std::min(end, read.range.end)};
        return {read.range.end, read.range.end};
    }

private:
    using Key = std::tuple<uint32_t, bool, uint32_t, uint32_t>;

    // All the packets of one call have the same.
    static Key key(const Read& read) {
        return {read.core, read.far.dram, read.far.index, read.local - read.range.start};
    }

    std::map<Key, std::set<std::pair<uint32_t, uint32_t>>> ranges_;
};

}  // namespace xbench
