// The time of one DRAM bank, which serves requests in the order of their arrival.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "base/l1.h"
#include "noc/costs.h"

namespace xbench::noc {

class DramBank {
public:
    explicit DramBank(const Costs& costs) : costs_(&costs) { open_rows_.fill(kNoRow); }

    // Gives the time at which the bank starts on the data.
    double read(Cycle now, Range range) {
        const uint32_t opened = open(range);
        const double work =
            costs_->dram_access + opened * costs_->dram_row + range.size() / costs_->dram_bytes_per_cycle;
        serve(now, turn(now, false));
        return serve(now, work) + (opened ? costs_->dram_row_latency : 0);
    }

    void write(Cycle now, uint32_t bytes, std::optional<Range> packet) {
        double work = bytes / costs_->dram_bytes_per_cycle;
        if (packet) {
            work += turn(now, true) + costs_->dram_access + open(*packet) * costs_->dram_write_row;
            work += bytes < kShortWriteBytes ? costs_->dram_short_write : 0;
        }
        serve(now, work);
    }

    double free_at() const { return free_at_; }
    double busy_cycles() const { return busy_cycles_; }

private:
    static constexpr uint32_t kShortWriteBytes = 128;
    // As GDDR6 has them. How addresses map to rows is not published.
    static constexpr uint32_t kRowBytes = 2048, kOpenRows = 16, kNoRow = ~0u;

    // Gives how many of the range's rows were not open.
    uint32_t open(Range range) {
        uint32_t opened = 0;
        for (uint32_t row = range.start / kRowBytes; uint64_t{row} * kRowBytes < range.end; ++row)
            opened += std::exchange(open_rows_[row % kOpenRows], row) != row;
        return opened;
    }

    // The controller gathers requests of one direction, so it turns the bus round only so often.
    double turn(Cycle now, bool writes) {
        const double start = std::max(free_at_, double(now));
        const bool turns = std::exchange(writes_, writes) != writes && free_at_ > now && start >= next_turn_;
        if (turns) next_turn_ = start + costs_->dram_turn_gap;
        return turns ? costs_->dram_turn : 0;
    }

    double serve(Cycle now, double work) {
        const double start = std::max(free_at_, double(now));
        free_at_ = start + work;
        busy_cycles_ += work;
        return start;
    }

    const Costs* costs_;
    std::array<uint32_t, kOpenRows> open_rows_;
    double free_at_ = 0, next_turn_ = 0, busy_cycles_ = 0;
    bool writes_ = false;
};

}  // namespace xbench::noc
