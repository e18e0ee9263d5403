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

void Handovers::give(Thread& thread, Place place, const CircularBuffer& buffer, bool push) {
    Signals& both = signals_[&buffer];
    std::vector<Signal>& signals = push ? both.pushes : both.pops;
    const uint32_t count = push ? buffer.pushed : buffer.popped;
    if (signals.size() == signals.capacity() && signals.size() > 2 * buffer.pages)
        signals.erase(signals.begin(), first_reaching(signals, count - buffer.pages));
    const Stamp stamp = thread.tick();
    signals.push_back({count, stamp, thread.clock, thread.site(place)});
    thread.signal(place);
}

void Handovers::take(Thread& thread, const CircularBuffer& buffer, uint32_t pages, bool room) {
    const Signal* signal = needed(buffer, pages, room);
    if (!signal) return;
    if (!room) signals_[&buffer].last_awaited_push = signal->site;
    thread.learn(signal->stamp, signal->clock);
}

bool Handovers::knows_of_room(const Thread& thread, const CircularBuffer& buffer, uint32_t pages) const {
    const Signal* pop = needed(buffer, pages, true);
    return !pop || thread.clock.knows(pop->stamp);
}

std::optional<Site> Handovers::last_awaited_push(const CircularBuffer& buffer) const {
    const auto found = signals_.find(&buffer);
    return found == signals_.end() ? std::nullopt : found->second.last_awaited_push;
}

const Handovers::Signal* Handovers::needed(const CircularBuffer& buffer, uint32_t pages, bool room) const {
    const auto found = signals_.find(&buffer);
    if (found == signals_.end() || !pages || (room && uint64_t{buffer.pushed} + pages <= buffer.pages)) return nullptr;
    const std::vector<Signal>& signals = room ? found->second.pops : found->second.pushes;
    const auto signal = first_reaching(signals, room ? buffer.pushed + pages - buffer.pages : buffer.popped + pages);
    return signal == signals.end() ? nullptr : &*signal;
}

}  // namespace xbench::races
