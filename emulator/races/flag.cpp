#include "races/flag.h"

#include <algorithm>

#include "base/text.h"
#include "races/report.h"

namespace xbench::races {
namespace {

// A waiter that is further behind than this is taken to know of the writes that are dropped.
constexpr size_t kMostKept = 512;
constexpr size_t kFewKept = 16;

}  // namespace

Flag::Flag(Scene scene, Node node, Range range, uint32_t value, const Ref<Access>& writer, bool fresh)
    : scene_(scene), node_(node), range_(range), value_(value), value_before_kept_(value), fresh_(fresh) {
    if (!writer) initial_ = value;
    sets_.push_back({{}, initial_});
    if (writer) sets_.push_back({writer, value});
}

void Flag::set(const Ref<Access>& access, uint32_t value) {
    for (Lane& lane : lanes_) {
        if (lane.newest && !lane.newest->is_before(*access)) check_wipe(*access, *lane.newest);
        lane.newest = lane.newest_dropped = {};
    }
    const bool counted = counted_from_ < kept_from_ + adds_.size();
    if (!counted) check_other_sets(*access, value);
    check_not_passed(*access, value);

    if (counted) sets_.clear();
    if (sets_.size() == kMostKept) sets_.erase(sets_.begin(), sets_.begin() + kMostKept / 2);
    // No wait looks further back than a set that every waiter knows of.
    if (sets_.size() >= kFewKept && !waiters_.empty()) {
        size_t known = sets_.size() - 1;
        for (const Waiter& it : waiters_) known = std::min(known, newest_known_set(*it.thread));
        sets_.erase(sets_.begin(), sets_.begin() + known);
    }
    sets_.push_back({access, value});
    counted_from_ = kept_from_ += adds_.size();
    adds_.clear();
    value_ = value_before_kept_ = value;
    ++generation_;
}

void Flag::add(const Ref<Access>& access, uint32_t amount) {
    if (const Ref<Access>& store = sets_.back().access; store && !store->is_before(*access))
        check_wipe(*store, *access);
    check_not_passed(*access, value_ + amount);
    const uint32_t lane = std::ranges::find(lanes_, access->route, &Lane::route) - lanes_.begin();
    if (lane == lanes_.size()) lanes_.push_back({access->route, {}, {}});
    lanes_[lane].newest = access;
    drop_old_adds();
    adds_.push_back({access, lane, amount, value_ += amount});
    goes_down_ |= static_cast<int32_t>(amount) < 0;
    history_.add(access, lane, amount, generation_);
}

void Flag::drop_old_adds() {
    uint32_t shown = waiters_.empty() ? 0 : adds_.size();
    for (const Waiter& it : waiters_) shown = std::min(shown, std::max(it.shown, kept_from_) - kept_from_);
    const size_t dropped = adds_.size() == kMostKept ? kMostKept / 2 : shown >= 2 * kFewKept ? shown - kFewKept : 0;
    for (size_t n = 0; n < dropped; ++n) {
        lanes_[adds_[n].lane].newest_dropped = adds_[n].access;
        value_before_kept_ = adds_[n].value;
    }
    adds_.erase(adds_.begin(), adds_.begin() + dropped);
    kept_from_ += dropped;
}

std::vector<Ref<Access>> Flag::look(Thread& thread, Place place, std::optional<riscv::Wanted> wanted) {
    const riscv::Wanted test = wanted.value_or(riscv::Wanted::equal(value_));
    Waiter& it = waiter(thread);
    const uint32_t reached = reach(it, test);
    const size_t known = newest_known_set(thread);
    if (std::exchange(fresh_, false) && wanted && !sets_[known].access &&
        (reached == counted_from_ || sets_.size() == 1))
        first_wait_ = {thread.site(place), test, reached > counted_from_};
    if (wanted) it.exact_wait = test.is_exact() ? thread.begin(Access::Kind::kLoad, place) : Ref<Access>();
    if (reached > counted_from_) return take_adds(it, thread, reached, test);
    const auto ends_it = [&](const Set& set) { return set.value && test.holds(*set.value); };
    const Ref<Access>& first = std::find_if(sets_.begin() + known, sets_.end() - 1, ends_it)->access;
    if (!first || first->is_known(thread.clock)) return {};
    return {first};
}

void Flag::replace(const Access& whole, const Ref<Access>& piece) {
    for (Set& set : sets_)
        if (set.access && &*set.access == &whole) set.access = piece;
}

Flag::Waiter& Flag::waiter(const Thread& thread) {
    const auto found = std::ranges::find(waiters_, &thread, &Waiter::thread);
    return found != waiters_.end() ? *found : waiters_.emplace_back(Waiter{&thread});
}

size_t Flag::newest_known_set(const Thread& thread) const {
    size_t known = sets_.size() - 1;
    while (known > 0 && !sets_[known].access->is_known(thread.clock)) --known;
    return known;
}

// How many increments must have landed, if they land in this run's order.
uint32_t Flag::reach(const Waiter& waiter, const riscv::Wanted& wanted) const {
    size_t kept = std::max(waiter.reached, kept_from_) - kept_from_;
    while (kept < adds_.size() && !wanted.holds(value_after(kept, *waiter.thread))) ++kept;
    return kept_from_ + kept;
}

// What the word holds after this many of the kept increments, and the decrements that the thread knows have landed.
uint32_t Flag::value_after(size_t kept, const Thread& thread) const {
    uint32_t value = kept ? adds_[kept - 1].value : value_before_kept_;
    for (size_t n = kept; goes_down_ && n < adds_.size(); ++n)
        if (static_cast<int32_t>(adds_[n].amount) < 0 && adds_[n].access->is_known(thread.clock))
            value += adds_[n].amount;
    return value;
}

std::vector<Ref<Access>> Flag::take_adds(Waiter& waiter, Thread& thread, uint32_t reached,
                                         const riscv::Wanted& wanted) {
    const uint32_t value = value_after(std::max(reached, kept_from_) - kept_from_, thread);
    history_.wait({thread.now(), reached, generation_, wanted, value});
    const uint32_t number = waits_++;
    const Doubt* doubt = doubts_ && doubts_->contains(number) ? &doubts_->at(number) : nullptr;
    thread.waits.doubtful = doubt;
    for (const Stamp stamp : doubt ? doubt->shown : std::vector<Stamp>{}) thread.clock.join(stamp);

    std::vector<Ref<Access>> shown;
    if (waiter.shown < kept_from_)
        for (const Lane& lane : lanes_)
            if (lane.newest_dropped) shown.push_back(lane.newest_dropped);
    const uint32_t from = std::max(waiter.shown, kept_from_);
    waiter.reached = waiter.shown = reached;
    // The last increments of a lane show nothing if the wait ends without them, as one for another sender's bit does.
    std::vector<uint32_t> needed(lanes_.size()), spared(lanes_.size());
    for (uint32_t n = reached; n-- > from;)
        if (const Add& add = adds_[n - kept_from_];
            !needed[add.lane] && !wanted.holds(value - (spared[add.lane] += add.amount)))
            needed[add.lane] = n + 1;
    for (uint32_t n = from; n < reached; ++n) {
        const Add& add = adds_[n - kept_from_];
        if (add.access->is_known(thread.clock)) continue;
        if (n >= needed[add.lane] || (doubt && add.lane < doubt->first.size() && n >= doubt->first[add.lane]))
            waiter.shown = std::min(waiter.shown, n);
        else
            shown.push_back(add.access);
    }
    return shown;
}

std::string Flag::name(const Access& by) const {
    return describe(scene_.world, node_, range_.start) +
           (node_ == Node{false, by.thread().core} ? "" : " of " + scene_.world.name(node_));
}

void Flag::check_not_passed(const Access& write, uint32_t value) {
    if (value == value_) return;
    for (Waiter& it : waiters_) {
        const Ref<Access> wait = std::exchange(it.exact_wait, {});
        if (!wait || wait->is_before(write)) continue;
        const Race race = Race::blaming_second(scene_, node_, range_, {write, true}, {*wait, false});
        const std::string deed =
            text("waits for ", name(*wait), " to equal ", word_text(value_), ", but ", kMention, " can make it ",
                 word_text(value), " before the wait looks, which would then never end");
        constexpr const char* kCure =
            "Use noc_semaphore_wait_min() on a count that only grows, or hold the next signal back until this one has "
            "been seen";
        if (is_sure_to_see(*wait, write))
            race.note_as(Check::PassedValue,
                         deed + ". That is harmless only while the wait follows straight on its own signal", kCure);
        else
            race.fail_as(Check::PassedValue, deed, kCure);
    }
}

// The value answers the last thing that the waiter did, so it is polling by then. And the value stays for a while.
bool Flag::is_sure_to_see(const Access& wait, const Access& next) const {
    constexpr Epoch kEventsOfWait = 2;
    const Ref<Access>& set = sets_.back().access;
    return set && adds_.empty() && set->begun.thread == next.begun.thread && set->waits().any != next.waits().any &&
           set->epoch_of(wait.begun.thread) + kEventsOfWait >= wait.begun.epoch && set->epoch_of(wait.begun.thread);
}

void Flag::check_wipe(const Access& store, const Access& increment) const {
    Race::blaming_second(scene_, node_, range_, {increment, true}, {store, true})
        .fail_as(Check::LostSignal, text("sets ", name(store), ", which can wipe out the increment by ", kMention),
                 "Never reset a count that only grows, or reset it before the signal that lets the sender go on");
}

// Of the sets that gave the word its last other value, each must be over.
void Flag::check_other_sets(const Access& write, uint32_t value) const {
    auto set = std::find_if(sets_.rbegin(), sets_.rend(), [&](const Set& it) { return it.value != value; });
    for (const auto first = set; set != sets_.rend() && set->access && set->value == first->value; ++set) {
        if (set->access->is_before(write) || !set->access->range.overlaps(write.range)) continue;
        const bool blames_write = !write.is_transfer() || set->access->is_transfer();
        const Access &blamed = blames_write ? write : *set->access, &other = blames_write ? *set->access : write;
        const Race race = Race::blaming_second(scene_, node_, range_, {other, true}, {blamed, true});
        const std::string deed =
            text("sets ", name(blamed), " to ", word_text(blames_write ? value : *set->value), " while ", kMention,
                 " sets it to ", word_text(blames_write ? *set->value : value), ", and either can come last");
        constexpr const char* kCure = "Reset a flag before the signal that lets the other side set it";
        if (is_sure_to_lead(sets_.rend() - set - 1, write))
            race.note_as(Check::LostSignal,
                         deed + ". That is harmless only while the reset follows straight on the wait for an answer",
                         kCure);
        else
            race.fail_as(Check::LostSignal, deed, kCure);
    }
}

// The waiter asks, waits for the answer and resets it, with nothing between. The sender has another wait to get past.
bool Flag::is_sure_to_lead(size_t reset, const Access& next) const {
    constexpr Epoch kEventsOfWaitAndPop = 5;
    if (!reset || !sets_[reset - 1].access) return false;
    const Access &store = *sets_[reset].access, &answer = *sets_[reset - 1].access;
    const Epoch asked = answer.epoch_of(store.begun.thread);
    return !store.is_transfer() && store.waits().any == store.waits().flag && answer.is_before(store) &&
           answer.begun.thread == next.begun.thread && answer.waits().any != next.waits().any && asked &&
           asked + kEventsOfWaitAndPop >= store.begun.epoch;
}

// ttnn resets a program's own semaphores for each launch, and nothing else.
void Flag::check_left_state() const {
    if (!first_wait_ || (!node_.dram && kSemaphores.contains(range_.start)) || value_ == initial_) return;
    const auto& [site, wanted, counted] = *first_wait_;
    if ((!counted && !wanted.holds(value_)) || !scene_.judge.applies(Check::LeftState, site)) return;
    scene_.judge.fail(
        {{site, text("waits on ", describe(scene_.world, node_, range_.start), ", which the launch leaves at ",
                     word_text(value_), initial_ ? " though it began at " + word_text(*initial_) : "",
                     ". In the next launch this wait ", wanted.holds(value_) ? "ends at once" : "counts from there",
                     "\nPut the word back before the kernel ends, or use one of the program's semaphores")},
         Check::LeftState});
}

}  // namespace xbench::races
