#include "profile/path.h"

#include <algorithm>
#include <ranges>

#include "machine/compute_processor.h"
#include "machine/core.h"

namespace xbench::profile {
namespace {

using Kind = Activity::Kind;

// Until a processor has run this many instructions every block counts, and after that about as many samples.
constexpr uint64_t kSamples = 16384;
// An engine starts this soon after the engine that held it up.
constexpr Cycle kHandshake = 32;
// A shorter pause is its own thread's instructions.
constexpr Cycle kSlack = 8;

Activity running(Site site, uint32_t instructions = 1) { return {site, Kind::kRunning, instructions}; }

}  // namespace

void Path::Recent::add(Chain chain) {
    if (chains.size() == kRecent) chains.pop_front();
    chains.push_back(std::move(chain));
}

const Chain* Path::Recent::by(Cycle time) const {
    for (const Chain& chain : std::views::reverse(chains))
        if (chain.end() <= time) return &chain;
    return nullptr;
}

// The pipeline says when its engines work, but not what held them up. That is taken to be what ended last before.
Chain Path::Track::latest_by(Cycle time) const {
    Chain latest;
    for (const Recent& engine : engines)
        if (const Chain* chain = engine.by(time); chain && chain->end() > latest.end()) latest = *chain;
    const Chain* call = calls.by(time);
    return call && call->end() > latest.end() && latest.end() + kHandshake < time ? *call : latest;
}

Cycle Path::slice(const Processor& processor) { return 1 + processor.executed / kSamples; }

void Path::ran(const Processor& processor) {
    Track& track = tracks_[&processor];
    Site site = processor.site();
    const auto [first, last] = processor.last_block;
    site.pc = riscv::Image::address_of(first);
    track.chain = track.chain.then(running(site, last - first + 1), processor.time);
}

void Path::begin_step(Processor& processor) {
    Track& track = tracks_[stepping_ = &processor];
    track.site = processor.site();
    if (!std::exchange(track.in_step, true)) track.step_began = processor.time;
    if (processor.compute) track.calls.add(track.chain);
    cause_ = {track.chain, track.site};
}

void Path::end_step(bool done) {
    follow_engines();
    Track& track = tracks_[stepping_];
    track.chain = track.chain.then(running(track.site), stepping_->time);
    track.in_step = !done;
}

void Path::follow_engines() {
    if (!stepping_->compute) return;
    Track& track = tracks_[stepping_];
    compute::Unit& unit = stepping_->compute->unit();
    const Chain* feeder = nullptr;  // the engine before, if this call gave it work too
    for (uint32_t number = 0; number < kEngines; ++number) {
        const auto engine = static_cast<compute::Engine>(number);
        const Cycle busy = unit.busy(engine), work = busy - std::exchange(track.busy[number], busy);
        const Chain& own = track.engines[number].chains.back();
        const Cycle end = unit.pipeline().free_at(engine), begin = end - std::min(work, end);
        if (end <= own.end()) continue;
        Site site = track.site;
        // Vector instructions are charged at the call after them.
        if (work && engine != compute::Engine::kUnpack && stepping_->last_vector_step)
            site.pc = riscv::Image::address_of(std::exchange(stepping_->last_vector_step, 0));
        const bool fed = work && feeder && feeder->end() >= begin && feeder->end() <= end;
        const Chain before = own.end() + kSlack >= begin ? own : fed ? *feeder : track.latest_by(begin);
        track.engines[number].add(before.then(work ? Activity{site, Kind::kEngine, number} : running(site), end));
        if (work) feeder = &track.engines[number].chains.back();
    }
}

void Path::put_off(uint64_t turn, Cycle time) {
    follow_engines();
    const Track& track = tracks_[stepping_];
    put_off_[turn] = {track.latest_by(time).then(running(track.site), time), track.site};
}

void Path::waited(const Processor& processor, Cycle until) {
    Track& track = tracks_[&processor];
    const Wait wait = processor.now.wait;
    Activity activity{track.site, Kind::kWait, static_cast<uint32_t>(wait), processor.now.wait_detail};
    if (wait == Wait::kCompute) {
        follow_engines();
        track.chain = track.latest_by(until).then(activity, until);
        return;
    }
    if (wait == Wait::kCbSpace) waits_for_room_[{track.site.core, activity.detail}] += until - processor.time;
    if (wait != Wait::kIssue) activity.signal = cause_.site;
    activity.over_dram = cause_.over_dram;
    const Chain& before = cause_.chain.end() <= until ? cause_.chain : track.chain;
    track.chain = before.then(activity, until, until - track.step_began);
}

std::vector<Path::Entry> Path::entries(std::span<Processor* const> processors) const {
    if (processors.empty()) return {};
    std::vector<Entry> entries;
    for (const auto& [activity, spent] :
         tracks_.at(std::ranges::max(processors, {}, &Processor::time)).chain.totals()) {
        if (activity.kind != Kind::kRunning) {
            entries.push_back({activity, static_cast<double>(spent.cycles), spent.waited});
            continue;
        }
        // A block's cycles are shared out by what its instructions are known to cost.
        Site site = activity.site;
        const riscv::Image& image = *(*std::ranges::find(processors, site.kernel, &Processor::kernel))->image;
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
