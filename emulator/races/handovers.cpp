#include "races/handovers.h"

#include <algorithm>

namespace xbench::races {
namespace {

// Counts wrap round.
template <typename Signals>
auto first_reaching(Signals& signals, uint32_t count) {
    return std::ranges::partition_point(signals,
                                        [count](const auto& it) { return static_cast<int32_t>(it.count - count) < 0; });
}

}  // namespace

void Handovers::give(const Clock& clock, Site site, const CircularBuffer& buffer, bool push) {
    Signals& both = of(buffer);
    std::vector<Signal>& signals = push ? both.pushes : both.pops;
    const uint32_t count = (push ? buffer.pushed : buffer.popped).total();
    if (signals.size() == signals.capacity() && signals.size() > 2 * buffer.pages)
        signals.erase(signals.begin(), first_reaching(signals, count - buffer.pages));
    signals.push_back({count, clock, site});
}

void Handovers::take(Thread& thread, const CircularBuffer& buffer, const CbCall& call) {
    const Signal* signal = needed(buffer, call);
    if (!signal) return;
    if (!call.at_back) of(buffer).last_awaited_push = signal->site;
    thread.clock.join_near(signal->clock);
}

// A compute kernel that refills its own CB may rely on the tile registers, which order the bytes but not the counts.
bool Handovers::knows_of_room(const Clock& clock, Site site, const CircularBuffer& buffer, const CbCall& call) const {
    const Signal* pop = needed(buffer, call);
    return !pop || pop->site.kernel == site.kernel || clock.covers(pop->clock);
}

bool Handovers::knows_of_pages(const Clock& clock, const CircularBuffer& buffer, const CbCall& call) const {
    const Signal* push = needed(buffer, call);
    return push && clock.covers(push->clock);
}

std::optional<Site> Handovers::begin_wait(Thread& thread, Site site, const CircularBuffer& buffer) {
    Signals& both = of(buffer);
    const Waiter own{thread.tick(), site};
    const auto earlier = std::ranges::find(both.waiters, site.kernel, [](const Waiter& it) { return it.site.kernel; });
    earlier == both.waiters.end() ? both.waiters.push_back(own) : void(*earlier = own);
    if (both.pops.empty() || thread.clock.covers(both.pops.back().clock)) return std::nullopt;
    return both.pops.back().site;
}

std::optional<Site> Handovers::unseen_wait(const Clock& clock, Site site, const CircularBuffer& buffer) {
    for (const Waiter& waiter : of(buffer).waiters)
        if (waiter.site.kernel != site.kernel && !clock.knows(waiter.stamp)) return waiter.site;
    return std::nullopt;
}

std::optional<Site> Handovers::last_awaited_push(const CircularBuffer& buffer) const {
    const Signals* found = signals_[index_of(buffer)].get();
    return !found ? std::nullopt : found->last_awaited_push;
}

const Handovers::Signal* Handovers::needed(const CircularBuffer& buffer, const CbCall& call) const {
    const Signals* found = signals_[index_of(buffer)].get();
    const uint64_t reach = uint64_t{call.count} + call.pages, free_at_start = call.at_back ? buffer.pages : 0;
    if (!found || !call.pages || reach <= free_at_start) return nullptr;
    const std::vector<Signal>& signals = call.at_back ? found->pops : found->pushes;
    const auto signal = first_reaching(signals, reach - free_at_start);
    return signal == signals.end() ? nullptr : &*signal;
}

}  // namespace xbench::races
