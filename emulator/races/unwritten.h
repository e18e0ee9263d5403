// Where a launch read bytes that nothing had written.
//
// Most are padding. Whether any matter is found by launching again with other values there.
#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "base/fault.h"
#include "machine/memories.h"

namespace xbench::races {

// One instruction's reads of one buffer, on all cores.
struct Suspect {
    Finding finding;  // of the first
    std::map<Node, Ranges> bytes;
};

class Unwritten {
public:
    // `describe` gives the Finding, and is called for a new suspect only.
    template <typename Describe>
    void add(Site site, uint32_t buffer, Node node, Range range, Describe describe) {
        const auto [number, added] =
            numbers_.try_emplace({site.kernel, site.thread, site.pc, buffer}, suspects_.size());
        if (added) suspects_.push_back({describe(), {}});
        suspects_[number->second].bytes[node].add(range);
    }

    // Some have gone further than from one scratch buffer to another.
    void note_use() { used_ = true; }

    std::vector<Suspect> suspects() const { return used_ ? suspects_ : std::vector<Suspect>{}; }

private:
    std::map<std::tuple<uint16_t, uint16_t, uint32_t, uint32_t>, size_t> numbers_;
    std::vector<Suspect> suspects_;
    bool used_ = false;
};

}  // namespace xbench::races
