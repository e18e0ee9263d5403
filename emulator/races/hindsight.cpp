#include "races/hindsight.h"

namespace xbench::races {

void History::add(const Ref<Access>& access, uint32_t lane, uint32_t amount, uint32_t generation) {
    if (adds_.size() < kAdds && waits_.size() < kWaits) adds_.push_back({access, lane, amount, generation});
}

void History::wait(Stamp stamp, uint32_t reached, uint32_t generation) {
    if (waits_.size() < kWaits) waits_.push_back({stamp, reached, generation});
}

Doubts History::doubts(size_t lanes) const {
    Doubts doubts;
    for (uint32_t number = 0; lanes > 1 && number < waits_.size(); ++number)
        if (auto first = first_doubtful(waits_[number], lanes); !first.empty()) doubts[number] = std::move(first);
    return doubts;
}

std::vector<uint32_t> History::first_doubtful(const Wait& wait, size_t lanes) const {
    std::vector<const Add*> rivals;
    for (size_t n = wait.reached; n < adds_.size() && adds_[n].generation == wait.generation; ++n)
        if (!adds_[n].access->clock.knows(wait.stamp)) rivals.push_back(&adds_[n]);
    if (rivals.empty()) return {};

    // Going back along each lane: could rivals make up for this increment and those behind it?
    std::vector<uint32_t> first(lanes, wait.reached);
    std::vector<int64_t> missing(lanes);
    std::vector<bool> certain(lanes);
    bool any = false;
    for (uint32_t n = wait.reached; n-- > 0 && adds_[n].generation == wait.generation;) {
        const Add& add = adds_[n];
        if (certain[add.lane]) continue;
        // A rival that knows all that this one tells of is as good as this one.
        const Stamp news{add.access->begun.thread, add.access->last_work};
        int64_t spare = 0;
        for (const Add* rival : rivals)
            if (rival->lane != add.lane && !rival->access->clock.knows(news))
                spare += static_cast<int32_t>(rival->amount);
        missing[add.lane] += add.amount;
        certain[add.lane] = spare < missing[add.lane];
        if (certain[add.lane]) continue;
        first[add.lane] = n;
        any = true;
    }
    return any ? first : std::vector<uint32_t>{};
}

}  // namespace xbench::races
