#include "riscv/trail.h"

#include <algorithm>
#include <utility>

#include "abi.h"

namespace xbench::riscv {
namespace {

// A run has one line in messages. So different instructions share one only when they look like an unrolled loop.
constexpr uint8_t kUnrolled = 8;
// A loop may work through several arrays at once.
constexpr size_t kRecentRuns = 6;

}  // namespace

void Trail::add(Ends& ends, Kind kind, uint32_t address, uint32_t bytes, uint32_t index, uint32_t ra, bool steers) {
    if (kind == Run::kLoad && address - abi::kArgsBase < 3 * abi::kArgsBytes) return;
    if (is_scattered_) return footprint_.add(kind, address, bytes, index, ra, steers);
    take_ends();
    uint8_t streak = 0;
    const auto oldest = runs_.rbegin() + std::min(kRecentRuns, runs_.size() - sealed_);
    for (auto run = runs_.rbegin(); run != oldest; ++run) {
        if (run->kind != kind) continue;
        const bool same_code = run->index == index && run->ra == ra, follows = run->range.end == address;
        if (follows && (same_code || run->streak == kUnrolled)) {
            run->range.end += bytes;
            if (run->streak < kUnrolled) ++run->streak;
            if (run->streak == kUnrolled) open_[kind] = &*run, ends_ = &ends;
            if (open_[kind] == &*run) ends[kind] = run->range.end;
            return;
        }
        if (same_code && address + bytes >= run->range.start && address + bytes <= run->range.end) {
            run->range.start = std::min(run->range.start, address);
            return;
        }
        if (follows) streak = run->streak + 1;
    }
    if (steers && !streak) seal();
    runs_.push_back({{address, address + bytes}, index, ra, kind, streak});
    if ((is_scattered_ = runs_.size() == kMostInOrder)) seal();
}

const std::deque<Run>& Trail::runs() {
    take_ends();
    if (std::exchange(is_scattered_, false)) footprint_.move_to(runs_);
    return runs_;
}

void Trail::clear() {
    runs();
    runs_.clear();
    seal();
}

void Trail::take_ends() {
    for (size_t kind = 0; ends_ && kind < open_.size(); ++kind)
        if (open_[kind]) open_[kind]->range.end = (*ends_)[kind];
}

void Trail::seal() {
    sealed_ = runs_.size();
    if (ends_) *std::exchange(ends_, nullptr) = kNoEnds;
    open_ = {};
}

}  // namespace xbench::riscv
