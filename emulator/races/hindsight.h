// Which of the increments that ended a wait need not have: others, which came later in this run, could have stood in.
//
// That is known only when the launch is over. If any wait is in doubt, the launch is run again with the answer.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "races/access.h"
#include "riscv/looks.h"

namespace xbench::races {

struct Doubt {
    std::vector<uint32_t> first;  // for each lane, the number of the first increment that the wait does not show
    std::vector<Stamp> shown;     // what it learns whichever increments end it
};
// By a wait's number on its flag.
using Doubts = std::map<uint32_t, Doubt>;

// The start of one flag's life. Protocols repeat, so a fault shows in their first rounds.
class History {
public:
    // It needed the first `reached` increments of the flag's life, which made it `value`.
    struct Wait {
        Stamp stamp;
        uint32_t reached, generation;
        riscv::Wanted wanted;
        uint32_t value;
    };

    // A lane is a route: its increments land in order. A generation lasts from one store to the next.
    void add(const Ref<Access>& access, uint32_t lane, uint32_t amount, uint32_t generation);
    void wait(Wait wait);

    Doubts doubts(size_t lanes) const;

private:
    static constexpr size_t kAdds = 1024, kWaits = 64;

    struct Add {
        Ref<Access> access;
        uint32_t lane, amount, generation;
    };

    // The increments that came too late for the wait in this run, though nothing made them.
    std::vector<const Add*> rivals(const Wait& wait) const;
    std::vector<uint32_t> first_doubtful(const Wait& wait, size_t lanes) const;
    std::vector<Stamp> shown_anyway(const Wait& wait) const;

    std::vector<Add> adds_;
    std::vector<Wait> waits_;
};

}  // namespace xbench::races
