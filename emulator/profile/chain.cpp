#include "profile/chain.h"

namespace xbench::profile {
namespace {

constexpr uint32_t kDeepest = 1024;

}  // namespace

Chain Chain::then(const Activity& activity, Cycle end, Cycle waited) const {
    if (end == this->end() && !waited) return *this;
    if (last_ && last_->depth >= kDeepest) {
        last_->folded = std::make_unique<Totals>(totals());
        last_->before.reset();
        last_->depth = 0;
    }
    Chain longer;
    longer.last_ = std::make_shared<Step>(Step{last_, activity, end, waited, last_ ? last_->depth + 1 : 0, nullptr});
    return longer;
}

Totals Chain::totals() const {
    const Step* oldest = last_.get();
    while (oldest && !oldest->folded) oldest = oldest->before.get();
    Totals totals = oldest ? *oldest->folded : Totals{};
    for (const Step* step = last_.get(); step != oldest; step = step->before.get()) {
        Spent& spent = totals[step->activity];
        spent.cycles += step->end - (step->before ? step->before->end : 0);
        spent.waited += step->waited;
    }
    return totals;
}

}  // namespace xbench::profile
