// Vector clocks: how much of each thread's past is known to come before some moment.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "races/ref.h"

namespace xbench::races {

// Each thread numbers its own events from 1.
using Epoch = uint32_t;

struct Stamp {
    uint16_t thread = 0;
    Epoch epoch = 0;
};

// Two data-movement processors, and a compute kernel's own instructions, unpacker and packer.
constexpr int kThreadsPerCore = 5;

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
