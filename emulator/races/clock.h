// Vector clocks: how much of each thread's past is known to come before some moment.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "races/ref.h"

namespace xbench::races {

// Each thread numbers its own events from 1.
using Epoch = uint32_t;

#pragma pack(push, 2)
struct Stamp {
    uint16_t thread = 0;
    Epoch epoch : 32 = 0;  // as a bit-field, so that no reference can point at it off its alignment
};
#pragma pack(pop)

// Five processors, the unpackers, the packers and the vector unit.
constexpr int kThreadsPerCore = 8;

// Most order is within a core. So a clock holds its own core's threads by value, and shares the epochs of all others
// with its copies until one of them learns more.
class Clock {
public:
    Clock() = default;
    // The core has `count` threads from `first` on, of the launch's `total`.
    Clock(uint16_t first, uint16_t count, uint16_t total) : first_(first), count_(count), total_(total) {}

    Epoch at(uint16_t thread) const {
        if (const auto slot = static_cast<uint16_t>(thread - first_); slot < count_) return near_[slot];
        return far_ ? far_->epochs[thread] : 0;
    }
    bool knows(Stamp stamp) const { return at(stamp.thread) >= stamp.epoch; }

    // The thread must be on this clock's core.
    void set(Stamp stamp) { near_[stamp.thread - first_] = stamp.epoch; }

    // For clocks of one core. News from afar comes by way of one of its threads, so their epochs settle this.
    bool covers(const Clock& other) const {
        uint32_t behind = 0;
        for (int slot = 0; slot < kThreadsPerCore; ++slot) behind |= near_[slot] < other.near_[slot];
        return !behind;
    }
    void join_near(const Clock& other) {
        if (covers(other)) return;
        if (other.far_ && other.far_ != far_) other.covers(*this) ? void(far_ = other.far_) : join_far(other.far_);
        for (int slot = 0; slot < kThreadsPerCore; ++slot) near_[slot] = std::max(near_[slot], other.near_[slot]);
    }

    // For two clocks of one thread.
    bool is_same_but_for(uint16_t thread, const Clock& other) const {
        uint32_t differing = 0;
        for (int slot = 0; slot < kThreadsPerCore; ++slot) differing |= (near_[slot] != other.near_[slot]) << slot;
        return far_ == other.far_ && !(differing & ~(1u << (thread - first_)));
    }

    void join(const Clock& other);
    void join(Stamp stamp);
    uint16_t threads() const { return total_; }

private:
    struct Far : Counted {
        std::vector<Epoch> epochs;
    };

    void join_far(const Ref<Far>& other);
    std::vector<Epoch>& own_far();

    Ref<Far> far_;
    std::array<Epoch, kThreadsPerCore> near_{};
    uint16_t first_ = 0, count_ = 0, total_ = 0;
};

}  // namespace xbench::races
