#include "races/clock.h"

#include <algorithm>

#include "base/vectorised.h"

namespace xbench::races {
namespace {

// Each is set if any of our epochs is so.
constexpr uint32_t kBehind = 1, kAhead = 2;

XBENCH_VECTORISED uint32_t compare(const std::vector<Epoch>& ours, const std::vector<Epoch>& theirs) {
    uint32_t order = 0;
    for (size_t n = 0; n < ours.size(); ++n) order |= (ours[n] < theirs[n]) * kBehind | (ours[n] > theirs[n]) * kAhead;
    return order;
}

}  // namespace

void Clock::join(const Clock& other) {
    for (uint16_t slot = 0; slot < count_; ++slot) near_[slot] = std::max(near_[slot], other.at(first_ + slot));
    if (other.far_ && other.far_ != far_) join_far(other.far_);
    if (other.first_ == first_) return;
    for (uint16_t slot = 0; slot < other.count_; ++slot)
        if (other.near_[slot] > at(other.first_ + slot)) own_far()[other.first_ + slot] = other.near_[slot];
}

void Clock::join(Stamp stamp) {
    if (knows(stamp)) return;
    if (static_cast<uint16_t>(stamp.thread - first_) < count_) return set(stamp);
    own_far()[stamp.thread] = stamp.epoch;
}

void Clock::join_far(const Ref<Far>& other) {
    const std::vector<Epoch>& theirs = other->epochs;
    const uint32_t order = far_ ? compare(far_->epochs, theirs) : kBehind;
    if (!(order & kAhead)) {
        far_ = other;
    } else if (order & kBehind) {
        std::vector<Epoch>& ours = own_far();
        std::ranges::transform(ours, theirs, ours.begin(), [](Epoch a, Epoch b) { return std::max(a, b); });
    }
}

std::vector<Epoch>& Clock::own_far() {
    if (!far_ || far_->references > 1) far_ = Ref(new Far{{}, far_ ? far_->epochs : std::vector<Epoch>(total_)});
    return far_->epochs;
}

}  // namespace xbench::races
