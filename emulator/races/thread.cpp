#include "races/thread.h"

#include <algorithm>

namespace xbench::races {

Ref<Access> Thread::begin(Access::Kind kind, Place place, uint32_t call_bytes) {
    Ref<Access> access(new Access);
    access->kind = kind;
    access->begun = tick();
    const bool is_alike = setting_ && setting_->place == place && setting_->call_bytes == call_bytes &&
                          setting_->waits == waits && clock.is_same_but_for(id, setting_->clock);
    access->setting = is_alike ? setting_ : Ref(new Setting{{}, {}, call_bytes, this, clock, place, {}, waits, {}, {}});
    if (access->is_transfer()) setting_ = access->setting;
    if (access->is_transfer())
        last_contact_ = access->begun.epoch;
    else
        access->seen = access->begun;
    return access;
}

Ref<Access> Thread::repeat(Access::Kind kind, Place place) {
    Ref<Access>& access = repeated_[place.pc / 4 % kRepeated];
    if (access && access->begun.epoch > last_contact_ && access->place() == place && access->kind == kind)
        access->own_setting().clock.set(now());  // a store may turn out to be a flag, which tells of all before it
    else
        access = begin(kind, place);
    last_work = now().epoch;
    return access;
}

void Thread::note_signal(Epoch epoch, Place place) {
    if (signals_.size() < kSignalsKept) signals_.emplace_back();
    signals_[signals_sent_++ % kSignalsKept] = {epoch, place};
}

std::optional<Place> Thread::signal_at(Epoch epoch) const {
    const auto found = std::ranges::find(signals_, epoch, &std::pair<Epoch, Place>::first);
    return found == signals_.end() ? std::nullopt : std::optional(found->second);
}

Stamp Thread::start_learning() {
    last_work = last_contact_ = tick().epoch;
    return now();
}

// A kernel may issue millions of requests before one barrier. Those that no byte refers to any more need no record.
void Thread::leave_open(const Ref<Access>& access, Stage stage) {
    constexpr size_t kFew = 64;
    Open& list = open_at(access->noc, stage);
    if (list.accesses.size() >= std::max(kFew, list.weed_at)) {
        std::erase_if(list.accesses, [&](const Ref<Access>& it) { return it->references == 1 || it->is_known(clock); });
        list.weed_at = 2 * list.accesses.size();
    }
    list.accesses.push_back(access);
}

const Access* Thread::still_open(Stage stage, Range range, const Clock& then) const {
    for (const auto& port : open)
        for (const Ref<Access>& access : port[static_cast<int>(stage)].accesses)
            if (access->range.overlaps(range) && !access->is_known(then)) return &*access;
    return nullptr;
}

}  // namespace xbench::races
