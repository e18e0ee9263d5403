#include "run/tape.h"

#include <algorithm>
#include <cstring>

namespace xbench {
namespace {

constexpr size_t kStepsPerAdvance = 2048;

}  // namespace

bool Tape::fits(const Memories& memories) const {
    return std::ranges::all_of(tensors, [&](const Tensor& then) {
        const Tensor* now = memories.tensor_at(then.dram, then.range.start);
        return now && now->range == then.range && now->nodes == then.nodes && now->bytes == then.bytes;
    });
}

Playback::Playback(Machine& machine, std::shared_ptr<const Tape> tape)
    : machine_(machine), tape_(std::move(tape)), slots_(tape_->slots) {
    size_t bytes = 0;
    for (const auto& [node, range] : tape_->at_stake) bytes += range.size();
    before_.reserve(bytes);
    for (const auto& [node, range] : tape_->at_stake) {
        const uint8_t* old = memories_.to_read(node, range);
        before_.insert(before_.end(), old, old + range.size());
    }
}

Playback::Status Playback::advance() {
    for (const size_t end = std::min(next_ + kStepsPerAdvance, tape_->steps.size()); next_ < end; ++next_)
        if (!play(tape_->steps[next_])) return undo(), Status::kUndone;
    return next_ == tape_->steps.size() ? Status::kFinished : Status::kPlaying;
}

// The tape says when each backlog is to be settled, so no byte of L1 is marked.
bool Playback::play(const Tape::Step& step) {
    using enum Tape::Step::Kind;
    const Range range = step.range;
    switch (step.kind) {
        case kTake: {
            const uint8_t* source = memories_.to_read(step.node(), range);
            slots_[step.from].assign(source, source + range.size());
            return true;
        }
        case kPut:
            return put(step, slots_[step.from].data());
        case kCopy:
            return put(step,
                       memories_.to_read({step.from_dram, step.from_index}, {step.from, step.from + range.size()}));
        case kSame:
            to_stay_.push_back(range);
            return true;
        case kStore:
            return put(step, &tape_->values[step.from]);
        case kStoreAgain:
        case kExpect:
            return !std::memcmp(memories_.to_read(step.node(), range), &tape_->values[step.from], range.size());
        case kHandOver:
            machine_.world().cores[step.index].backlog->hand_over(tape_->batches[step.from]);
            return true;
        case kSettle:
            machine_.world().cores[step.index].backlog->settle(*tape_->batches[step.from]);
            return true;
    }
    return false;
}

// The banks have grown to their sizes while the tape was made, so `data` stays good.
bool Playback::put(const Tape::Step& step, const uint8_t* data) {
    uint8_t* to = memories_.to_write(step.node(), step.range);
    for (; !to_stay_.empty(); to_stay_.pop_back()) {
        const uint32_t offset = to_stay_.back().start - step.range.start;
        if (std::memcmp(to + offset, data + offset, to_stay_.back().size())) return false;
    }
    std::memcpy(to, data, step.range.size());
    return true;
}

void Playback::undo() {
    machine_.settle();
    const uint8_t* old = before_.data();
    for (const auto& [node, range] : tape_->at_stake) {
        std::memcpy(memories_.to_write(node, range), old, range.size());
        old += range.size();
    }
}

}  // namespace xbench
