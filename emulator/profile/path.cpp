#include "profile/path.h"

#include <algorithm>

namespace xbench::profile {
namespace {

using Kind = Activity::Kind;
using tensix::Origin, tensix::Party, tensix::Signal;

Activity running(Site site, uint32_t instructions = 1) { return {site, Kind::kRunning, instructions}; }

}  // namespace

const Path::Cause* Path::Moments::latest_by(Cycle time) const {
    const auto later = causes_.upper_bound(time);
    return later == causes_.begin() ? nullptr : &std::prev(later)->second;
}

void Path::Moments::forget_before(Cycle time) {
    while (causes_.size() > 1 && std::next(causes_.begin())->first <= time) causes_.erase(causes_.begin());
}

Path::Path(const World& world, std::span<Processor* const> processors)
    : world_(world), processors_(processors), tracks_(processors.size()) {
    for (const Processor* processor : processors)
        tracks_[processor->number].chain = Chain().then({processor->site(), Kind::kStart}, processor->now.began);
}

void Path::ran(const Processor& processor) {
    Track& track = tracks_[processor.number];
    Site site = processor.site();
    const auto [first, last] = processor.last_block;
    site.pc = riscv::Image::address_of(first);
    track.chain = track.chain.then(running(site, last - first + 1), processor.time);
}

void Path::begins_step(Processor& processor) {
    Track& track = tracks_[processor.number];
    track.site = processor.site();
    if (!std::exchange(track.in_step, true)) track.step_began = processor.time;
    if (processor.computes())
        track.pushes[processor.core->coprocessor->origin_of(processor.caller()).ticket % kKeptPushes] = track.chain;
    cause_ = {track.chain, track.site};
}

void Path::ends_step(Processor& processor, bool done) {
    Track& track = tracks_[processor.number];
    track.chain = track.chain.then(running(track.site), processor.time);
    track.in_step = !done;
}

void Path::waited(const Processor& processor, Cycle until) {
    Track& track = tracks_[processor.number];
    const Wait wait = processor.now.wait;
    Activity activity{track.site, Kind::kWait, static_cast<uint32_t>(wait), processor.now.wait_detail};
    if (wait == Wait::kCompute) {
        const Cause* moment = track.moments.latest_by(until);
        const bool held_it_up = moment && moment->chain.end() > track.step_began;
        track.chain = (held_it_up ? moment->chain : track.chain).then(activity, until);
        return;
    }
    const Cause* cause = &cause_;
    if (wait == Wait::kCbSpace || wait == Wait::kCbData)
        cause = counts_[{track.site.core, activity.detail, wait == Wait::kCbData}].latest_by(until) ?: cause;
    if (wait == Wait::kCbSpace) waits_for_room_[{track.site.core, activity.detail}] += until - processor.time;
    if (wait != Wait::kIssue) activity.signal = cause->site;
    activity.over_dram = cause->over_dram;
    const Chain& before = cause->chain.end() <= until ? cause->chain : track.chain;
    track.chain = before.then(activity, until, until - track.step_began);
}

void Path::sends(Processor& processor, const Request& request, std::span<const Node> targets) {
    requests_.resize(std::max<size_t>(requests_.size(), request.transfer.tag + 1));
    requests_[request.transfer.tag] = {tracks_[processor.number].chain, processor.site(), targets[0].dram};
}

void Path::counts(const Origin& origin, Party party, uint32_t cb, bool pushed) {
    const CircularBuffer& buffer = world_.cores[origin.site.core].cbs[cb];
    Moments& moments = counts_[{origin.site.core, cb, pushed}];
    moments.add(cause_ = effect(origin, party, (pushed ? buffer.pushed : buffer.popped).latest().since));
    moments.forget_before(world_.scheduler.now());
}

Chain Path::before(const Origin& origin, Cycle time) {
    Track& track = track_at(origin.site);
    const Chain& push = track.pushes[origin.ticket % kKeptPushes];
    track.moments.forget_before(push.end());
    const Cause* moment = track.moments.latest_by(time);
    return moment && moment->chain.end() >= push.end() ? moment->chain : push;
}

Path::Cause Path::effect(const Origin& origin, Party party, Cycle time) {
    const Chain chain = party == Party::kProcessor ? track_at(origin.site).chain : before(origin, time);
    return {chain.then(running(origin.site), std::max(time, chain.end())), origin.site};
}

void Path::works(const Origin& origin, Party engine, Cycle begin, Cycle end) {
    const Activity activity{origin.site, Kind::kEngine, tensix::engine_number(engine)};
    const Chain chain = before(origin, begin);
    track_at(origin.site).moments.add({chain.then(activity, std::max(end, chain.end())), origin.site});
}

Path::Cause& Path::cause_of(Site site, Signal signal) {
    return signals_[{site.core, signal.kind, signal.channel, signal.number % Signal::kKept}];
}

void Path::signals(const Origin& origin, Party party, Signal signal, Cycle time) {
    cause_of(origin.site, signal) = effect(origin, party, time);
}

void Path::awaits(const Origin& origin, Party, Signal signal) {
    if (signal.kind == Signal::kMutex) return;  // that wait takes no modelled time
    track_at(origin.site).moments.add(cause_of(origin.site, signal));
}

void Path::mails(Processor& processor, Signal signal, bool sends) {
    const Origin origin{processor.site(), 0};
    if (sends) return signals(origin, Party::kProcessor, signal, processor.time + world_.compute_costs.mailbox);
    awaits(origin, Party::kProcessor, signal);
}

std::vector<Path::Entry> Path::entries() const {
    if (processors_.empty()) return {};
    std::vector<Entry> entries;
    const Processor& last = *std::ranges::max(processors_, {}, &Processor::time);
    for (const auto& [activity, spent] : tracks_[last.number].chain.totals()) {
        if (activity.kind != Kind::kRunning || activity.name == 1) {
            entries.push_back({activity, static_cast<double>(spent.cycles), spent.waited});
            continue;
        }
        // A block's cycles are shared out by what its instructions are known to cost.
        Site site = activity.site;
        const riscv::Image& image = *world_.cores[site.core].processor_at(site).image;
        const auto block = std::span(image.instructions).subspan(image.index_of(site.pc), activity.name);
        double all = 0;
        for (const riscv::Instruction& instruction : block) all += riscv::usual_cycles(instruction);
        for (const riscv::Instruction& instruction : block) {
            entries.push_back({running(site), spent.cycles * riscv::usual_cycles(instruction) / all, 0});
            site.pc += 4;
        }
    }
    return entries;
}

}  // namespace xbench::profile
