// Reads that go outside their tensor or their pages. They harm nothing by themselves, and most fetch padding.
//
// Whether a result depends on one is found by launching again with other values in what it fetches.
#pragma once

#include <map>
#include <vector>

#include "checks/check.h"
#include "machine/strays.h"

namespace xbench::checks {

// One call's, on all cores.
struct StrayRead {
    Finding finding;  // of the first
    Strays bytes;
    bool excused;
    Check check;
};

class StrayReads {
public:
    void add(Check check, const Finding& finding, bool excused, const Strays::Read& read, Range stray) {
        Site call = finding.site;
        call.core = 0;
        const auto [number, added] = numbers_.try_emplace(call, calls_.size());
        if (added) calls_.push_back({finding, {}, excused, check});
        calls_[number->second].bytes.add(read, stray);
        all_.add(read, stray);
    }

    const std::vector<StrayRead>& calls() const { return calls_; }
    const Strays& all() const { return all_; }

private:
    std::map<Site, size_t> numbers_;
    std::vector<StrayRead> calls_;
    Strays all_;
};

}  // namespace xbench::checks
