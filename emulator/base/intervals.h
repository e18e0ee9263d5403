// A value for each byte of a memory, kept as ranges that have the same one. Untouched bytes take no room.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <variant>
#include <vector>

#include "base/l1.h"

namespace xbench {

template <typename Value>
class Intervals {
public:
    // Calls `change(part, value)` for parts that together are exactly `range`.
    template <typename Change>
    void update(Range range, Change change) {
        if (range.start >= range.end) return;
        if (leaves_.empty()) leaves_.emplace_back(), limits_.push_back(UINT32_MAX);
        Place at = first_ending_after(range.start);
        if (has(at) && part(at).range.start < range.start) at = after(split(at, range.start));
        for (uint32_t start = range.start; start < range.end; at = after(absorb_previous(at))) {
            if (!has(at) || part(at).range.start > start)
                at = insert(at, {{start, has(at) ? std::min(range.end, part(at).range.start) : range.end}, {}});
            else if (part(at).range.end > range.end)
                at = split(at, range.end);
            change(part(at).range, part(at).value);
            start = part(at).range.end;
        }
    }

    const Value* find(uint32_t address) const {
        if (leaves_.empty()) return nullptr;
        const Place at = first_ending_after(address);
        return has(at) && part(at).range.start <= address ? &part(at).value : nullptr;
    }

    bool has_any_of(Range range) const {
        if (leaves_.empty()) return false;
        const Place at = first_ending_after(range.start);
        return has(at) && part(at).range.start < range.end;
    }

    template <typename Visit>
    void for_each(Visit visit) const {
        for (const std::vector<Part>& leaf : leaves_)
            for (const Part& it : leaf) visit(it.range, it.value);
    }

private:
    static constexpr size_t kLeafParts = 32;

    struct Part {
        Range range;
        Value value;
    };
    // Only the place after the last part of all is past the end of its leaf.
    struct Place {
        size_t leaf, index;
    };

    bool has(Place at) const { return at.index < leaves_[at.leaf].size(); }
    Part& part(Place at) { return leaves_[at.leaf][at.index]; }
    const Part& part(Place at) const { return leaves_[at.leaf][at.index]; }
    Place after(Place at) const {
        return ++at.index == leaves_[at.leaf].size() && at.leaf + 1 < leaves_.size() ? Place{at.leaf + 1, 0} : at;
    }

    // The first of sorted items whose key is over `address`, without the branches that the host would mispredict.
    template <typename Item, typename Key>
    static size_t first_over(const std::vector<Item>& items, uint32_t address, Key key) {
        if (items.empty()) return 0;
        const Item* first = items.data();
        for (size_t count = items.size(); count > 1; count -= count / 2)
            first += key(first[count / 2 - 1]) <= address ? count / 2 : 0;
        return first - items.data() + (key(*first) <= address);
    }

    Place first_ending_after(uint32_t address) const {
        const size_t leaf = std::min(first_over(limits_, address, std::identity{}), leaves_.size() - 1);
        return {leaf, first_over(leaves_[leaf], address, [](const Part& it) { return it.range.end; })};
    }

    // Before the part that is there. Kernels mostly go upwards, so what is full stays so if it can.
    Place insert(Place at, Part added) {
        if (at.index == 0 && at.leaf && leaves_[at.leaf - 1].size() < kLeafParts)
            at = {at.leaf - 1, leaves_[at.leaf - 1].size()};
        if (leaves_[at.leaf].size() == kLeafParts) {
            const size_t cut = std::max(at.index, kLeafParts / 2);
            leaves_.emplace(leaves_.begin() + at.leaf + 1)->reserve(kLeafParts);
            std::vector<Part>& lower = leaves_[at.leaf];
            std::move(lower.begin() + cut, lower.end(), std::back_inserter(leaves_[at.leaf + 1]));
            lower.resize(cut);
            limits_.insert(limits_.begin() + at.leaf, lower.back().range.end);
            if (at.index == kLeafParts) at = {at.leaf + 1, 0};
        }
        leaves_[at.leaf].insert(leaves_[at.leaf].begin() + at.index, std::move(added));
        set_limit(at.leaf);
        return at;
    }

    // Gives the lower piece.
    Place split(Place at, uint32_t address) {
        Part lower{{part(at).range.start, address}, part(at).value};
        part(at).range.start = address;
        return insert(at, std::move(lower));
    }

    Place absorb_previous(Place at) {
        if (!at.index && !at.leaf) return at;
        const Place before =
            at.index ? Place{at.leaf, at.index - 1} : Place{at.leaf - 1, leaves_[at.leaf - 1].size() - 1};
        if (part(before).range.end != part(at).range.start || part(before).value != part(at).value) return at;
        part(at).range.start = part(before).range.start;
        leaves_[before.leaf].erase(leaves_[before.leaf].begin() + before.index);
        if (at.index) return before;
        if (!leaves_[before.leaf].empty()) return set_limit(before.leaf), at;
        leaves_.erase(leaves_.begin() + before.leaf);
        limits_.erase(limits_.begin() + before.leaf);
        return {before.leaf, 0};
    }

    void set_limit(size_t leaf) {
        if (leaf + 1 < leaves_.size()) limits_[leaf] = leaves_[leaf].back().range.end;
    }

    std::vector<std::vector<Part>> leaves_;  // in order. Only the first can be empty, and only while it is alone
    std::vector<uint32_t> limits_;           // where each one's last part ends, but for the last
};

// Some of a memory's bytes.
class Ranges {
public:
    void add(Range range) {
        parts_.update(range, [](Range, std::monostate) {});
    }
    bool overlap(Range range) const { return parts_.has_any_of(range); }

    template <typename Visit>
    void for_each(Visit visit) const {
        parts_.for_each([&](Range range, std::monostate) { visit(range); });
    }

private:
    Intervals<std::monostate> parts_;
};

}  // namespace xbench
