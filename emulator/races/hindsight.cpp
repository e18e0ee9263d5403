#include "races/hindsight.h"

#include <algorithm>

namespace xbench::races {

void History::add(const Ref<Access>& access, uint32_t lane, uint32_t amount, uint32_t generation) {
    if (adds_.size() < kAdds && waits_.size() < kWaits) adds_.push_back({access, lane, amount, generation});
}

void History::wait(Wait wait) {
    if (waits_.size() < kWaits) waits_.push_back(std::move(wait));
}

Doubts History::doubts(size_t lanes) const {
    Doubts doubts;
    for (uint32_t number = 0; lanes > 1 && number < waits_.size(); ++number)
        if (auto first = first_doubtful(waits_[number], lanes); !first.empty())
            doubts[number] = {std::move(first), shown_anyway(waits_[number])};
    return doubts;
}

std::vector<const History::Add*> History::rivals(const Wait& wait) const {
    std::vector<const Add*> rivals;
    for (size_t n = wait.reached; n < adds_.size() && adds_[n].generation == wait.generation; ++n)
        if (!adds_[n].access->knows(wait.stamp) && static_cast<int32_t>(adds_[n].amount) > 0)
            rivals.push_back(&adds_[n]);
    return rivals;
}

// Of each thread, the earliest moment such that the increments which know of nothing later are enough to end the wait.
std::vector<Stamp> History::shown_anyway(const Wait& wait) const {
    std::vector<const Add*> all = rivals(wait);
    int64_t too_few = -int64_t{adds_[wait.reached - 1].amount};
    for (uint32_t n = wait.reached; n-- > 0 && adds_[n].generation == wait.generation;) {
        all.push_back(&adds_[n]);
        too_few += adds_[n].amount;
    }
    std::vector<Stamp> shown;
    std::vector<std::pair<Epoch, uint32_t>> amounts;
    for (uint16_t thread = 0; thread < all[0]->access->setting->clock.threads(); ++thread) {
        amounts.clear();
        for (const Add* add : all) amounts.emplace_back(add->access->epoch_of(thread), add->amount);
        std::ranges::sort(amounts);
        auto last = amounts.begin();
        for (int64_t sum = last->second; sum <= too_few; sum += last->second) ++last;
        if (last->first) shown.push_back({thread, last->first});
    }
    return shown;
}

std::vector<uint32_t> History::first_doubtful(const Wait& wait, size_t lanes) const {
    const std::vector<const Add*> rivals = this->rivals(wait);
    if (rivals.empty()) return {};

    // Going back along each lane: could rivals make up for this increment and those behind it?
    std::vector<uint32_t> first(lanes, wait.reached);
    std::vector<uint32_t> missing(lanes);
    std::vector<bool> certain(lanes);
    bool any = false;
    for (uint32_t n = wait.reached; n-- > 0 && adds_[n].generation == wait.generation;) {
        const Add& add = adds_[n];
        if (certain[add.lane]) continue;
        // A rival that knows all that this one tells of is as good as this one.
        const Stamp news{add.access->begun.thread, add.access->last_work};
        const uint32_t without = wait.value - (missing[add.lane] += add.amount);
        uint32_t spare = 0;
        certain[add.lane] = static_cast<int32_t>(add.amount) < 0 ||
                            std::ranges::none_of(
                                rivals,
                                [&](const Add* rival) {
                                    if (rival->lane == add.lane || rival->access->knows(news)) return false;
                                    return wait.wanted.holds(without + (spare += rival->amount)) ||
                                           wait.wanted.holds(without + rival->amount);
                                });
        if (certain[add.lane]) continue;
        first[add.lane] = n;
        any = true;
    }
    return any ? first : std::vector<uint32_t>{};
}

}  // namespace xbench::races
