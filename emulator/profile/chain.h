// All that led up to one moment of a launch, as a list of steps that reaches back to cycle 0.
//
// Chains share their past, and one that nothing goes on from is freed. Old steps are folded into their sums, so a
// chain's memory does not grow with its length.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>

#include "base/bits.h"
#include "base/fault.h"

namespace xbench::profile {

// What a step's cycles go on.
struct Activity {
    enum class Kind : uint8_t { kRunning, kWait, kEngine, kStart };

    Site site;
    Kind kind = Kind::kRunning;
    uint32_t name = 0;                // a Wait or an engine's number; or how many instructions run from `site` on
    uint64_t detail = 0;              // the CB or the address waited on
    std::optional<Site> signal = {};  // the call that ended a wait
    bool over_dram = false;           // which was a request to DRAM

    auto operator<=>(const Activity&) const = default;
};

struct Spent {
    Cycle cycles = 0;
    Cycle waited = 0;  // the whole of a wait, of which the chain holds only the part after the signal
};
using Totals = std::map<Activity, Spent>;

class Chain {
public:
    Cycle end() const { return last_ ? last_->end : 0; }

    // `end` is not before this chain's.
    Chain then(const Activity& activity, Cycle end, Cycle waited = 0) const;
    Totals totals() const;

private:
    struct Step {
        std::shared_ptr<Step> before;
        Activity activity;
        Cycle end, waited;
        uint32_t depth;
        std::unique_ptr<Totals> folded;  // stands for this step and all before it
    };

    std::shared_ptr<Step> last_;
};

}  // namespace xbench::profile
