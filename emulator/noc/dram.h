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
        const double start = serve(now, work);
        reads_until_ = free_at_;
        return start;
    }

    // Writes wait in a queue of their own. While there are reads too, the bus turns between the two.
    void write(Cycle now, uint32_t bytes, std::optional<Range> packet) {
        double work = bytes / costs_->dram_bytes_per_cycle;
        const bool turns = reads_until_ > now;
        if (turns) work *= 1 + costs_->dram_turn;
        if (packet) {
            work += costs_->dram_access + open(*packet) * costs_->dram_write_row;
            work += bytes < kShortWriteBytes ? costs_->dram_short_write : 0;
        }
        serve(now, work);
        writes_until_ = std::max(writes_until_, double(now)) + work * (turns ? 1 + costs_->dram_read_turn : 1);
    }

    double takes_writes_from() const { return writes_until_ - costs_->dram_write_backlog; }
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

    double serve(Cycle now, double work) {
        const double start = std::max(free_at_, double(now));
        free_at_ = start + work;
        busy_cycles_ += work;
        return start;
    }

    const Costs* costs_;
    std::array<uint32_t, kOpenRows> open_rows_;
    double free_at_ = 0, reads_until_ = 0, writes_until_ = 0, busy_cycles_ = 0;
};

}  // namespace xbench::noc
