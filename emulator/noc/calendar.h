// The network's clock and the steps that it has yet to take: a timing wheel, since nearly all are a few cycles away.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <map>

#include "noc/chip.h"
#include "noc/pool.h"

namespace xbench::noc {

struct Step {
    enum class Kind : uint8_t {
        Route,    // a buffer's first piece asks for its next channel
        Forward,  // a channel may be able to send
        Reserve,  // a multicast tries for its tree
        Stream,   // it has the tree, and its data starts
        Drain,    // its last flit may have left
        Reach,    // it is at the destination numbered `detail`
        Call,     // a processor begins a call
        Submit,   // a packet's command is in its buffer
        Sent,     // a unicast packet has left its interface
        Land,     // it has arrived
    };
    Kind kind;
    uint16_t detail;
    Id id;
    Id next;
};

// Steps of one cycle run in the order in which they were added.
class Calendar {
public:
    Cycle now() const { return now_; }

    void add(Cycle time, Step::Kind kind, Id id, uint16_t detail = 0) {
        const Id step = steps_.add({kind, detail, id, kNone});
        time = std::max(time, now_);
        if (time - now_ >= kSlots) return distant_[time].push(steps_, step);
        slots_[time % kSlots].push(steps_, step);
        mark(time);
    }

    Cycle next_time() const {
        for (Cycle time = now_; time - now_ < kSlots; time = (time | 63) + 1)
            if (const uint64_t bits = filled_[time % kSlots / 64] >> time % 64) return time + std::countr_zero(bits);
        return distant_.empty() ? kNever : distant_.begin()->first;
    }

    // Takes the next step, if it is due by `limit`.
    bool take(Cycle limit, Step& step) {
        if (slots_[now_ % kSlots].empty() ? !turn(limit) : now_ > limit) return false;
        Queue& slot = slots_[now_ % kSlots];
        const Id id = slot.pop(steps_);
        step = steps_[id];
        steps_.remove(id);
        if (slot.empty()) filled_[now_ % kSlots / 64] &= ~(uint64_t{1} << now_ % 64);
        return true;
    }

    void reset() { *this = {}; }

private:
    static constexpr Cycle kSlots = 1024;

    void mark(Cycle time) { filled_[time % kSlots / 64] |= uint64_t{1} << time % 64; }

    bool turn(Cycle limit) {
        const Cycle time = next_time();
        if (time == kNever || time > limit) return false;
        now_ = time;
        for (auto due = distant_.begin(); due != distant_.end() && due->first - now_ < kSlots;
             due = distant_.erase(due)) {
            slots_[due->first % kSlots] = due->second;
            mark(due->first);
        }
        return true;
    }

    Cycle now_ = 0;
    Pool<Step> steps_;
    std::array<Queue, kSlots> slots_;
    std::array<uint64_t, kSlots / 64> filled_{};
    std::map<Cycle, Queue> distant_;
};

}  // namespace xbench::noc
