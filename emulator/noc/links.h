// Link bandwidth. Flits of different virtual channels interleave, so the channels at work on a link share it equally.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "noc/pool.h"
#include "noc/torus.h"

namespace xbench::noc {

// A virtual channel's number on a link. Unicast classes have two lanes each, for before and after a ring's dateline.
// A request keeps the class that its call chose. A response takes either of two, whichever is free at each hop.
using Lane = uint8_t;
inline constexpr int kRequestClasses = 4;
inline constexpr int kResponseClass = kRequestClasses;
inline constexpr Lane kFirstMulticastLane = 2 * (kResponseClass + 2);
inline constexpr int kMulticastLanes = 2;
inline constexpr int kLanes = kFirstMulticastLane + kMulticastLanes;

class alignas(64) Link {
public:
    double busy_cycles() const { return busy_cycles_; }

    // When `lane` will have sent what it was given. Work that others add can put this off.
    double finish(Lane lane) const {
        for (int i = 0; i < active_; ++i)
            if (lanes_[i] == lane) return finish_[i];
        return 0;
    }

    // Gives `lane` this many cycles of work, from `now` or when its last work ends, and returns its new finish.
    double occupy(Lane lane, double now, double work) {
        busy_cycles_ += work;
        if (active_ == 1 && lanes_[0] == lane) return finish_[0] = std::max(finish_[0], now) + work;
        if (active_ > 0 && finish_[active_ - 1] > now) return share(lane, std::max(finish(lane), now), work);
        active_ = 1;
        lanes_[0] = lane;
        return finish_[0] = now + work;
    }

private:
    // Exact processor sharing: two lanes delay each other by the lesser of the work that each has left.
    double share(Lane lane, double start, double work) {
        int first = 0;
        while (first < active_ && finish_[first] <= start) ++first;
        double own_finish = start + work, left = 0, previous = start;
        int kept = 0;
        for (int i = first; i < active_; ++i, ++kept) {
            left += (finish_[i] - previous) / (active_ - i);
            previous = finish_[i];
            const double delay = std::min(work, left);
            own_finish += delay;
            lanes_[kept] = lanes_[i];
            finish_[kept] = previous + delay;
        }
        active_ = uint8_t(kept + 1);
        for (; kept > 0 && finish_[kept - 1] > own_finish; --kept) {
            lanes_[kept] = lanes_[kept - 1];
            finish_[kept] = finish_[kept - 1];
        }
        lanes_[kept] = lane;
        return finish_[kept] = own_finish;
    }

    double busy_cycles_ = 0;
    uint8_t active_ = 0;
    std::array<Lane, kLanes> lanes_;  // the active ones, soonest to finish first
    std::array<double, kLanes> finish_;

public:
    // The buffers at its far end, of the unicast channels that have been used. Each asks often what the others hold.
    struct Buffer {
        uint32_t flits;     // in it, or on the way to it
        uint32_t room;      // how many it could hold when it last asked the pool
        Cycle waits_after;  // when its first piece is at the front, or else 0
    };
    uint8_t buffer_count = 0;
    alignas(64) std::array<Buffer, kFirstMulticastLane> buffers{};
};

// State for the few of many possible keys that a run uses, so that an idle network costs nothing to make or reset.
// References stay valid.
template <class State>
class Sparse {
public:
    explicit Sparse(size_t keys) : index_(keys, kAbsent) { states_.reserve(keys); }

    uint16_t find(size_t key, const auto& initialise) {
        if (index_[key] == kAbsent) [[unlikely]] {
            index_[key] = uint16_t(states_.size());
            initialise(states_.emplace_back());
        }
        return index_[key];
    }

    State& at(size_t key) {
        return states_[find(key, [](State&) {})];
    }
    const State* if_used(size_t key) const { return index_[key] == kAbsent ? nullptr : &states_[index_[key]]; }
    State& operator[](size_t index) { return states_[index]; }

    void clear() {
        if (!states_.empty()) std::fill(index_.begin(), index_.end(), kAbsent);
        states_.clear();
    }

private:
    static constexpr uint16_t kAbsent = 0xFFFF;
    std::vector<uint16_t> index_;
    std::vector<State> states_;
};

using Links = Sparse<Link>;

}  // namespace xbench::noc
