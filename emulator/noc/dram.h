// The time of one DRAM bank, which serves requests in the order of their arrival.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "base/l1.h"
#include "noc/costs.h"

namespace xbench::noc {

class DramBank {
public:
    explicit DramBank(const Costs& costs) : costs_(&costs) {}

    // Gives the time at which the bank starts on the data.
    double read(Cycle now, Range range) {
        const double access = costs_->dram_access + (changes_row(range) ? costs_->dram_read_row : 0);
        const double start = serve(now, access + range.size() / costs_->dram_bytes_per_cycle);
        reads_until_ = free_at_;
        return start;
    }

    // Writes wait in a queue of their own. While there are reads too, the bus turns between the two.
    void write(Cycle now, uint32_t bytes, std::optional<Range> packet) {
        const bool turns = reads_until_ > now;
        double work = bytes / costs_->dram_bytes_per_cycle * (turns ? 1 + costs_->dram_turn : 1);
        if (packet) {
            work += costs_->dram_access + (changes_row(*packet) ? costs_->dram_write_row : 0);
            work += bytes < kShortWriteBytes ? costs_->dram_short_write : 0;
        }
        serve(now, work);
        writes_until_ = std::max(writes_until_, double(now)) + work * (turns ? 1 + costs_->dram_reads_share : 1);
    }

    double takes_writes_from() const { return writes_until_ - costs_->dram_write_backlog; }
    double busy_cycles() const { return busy_cycles_; }

private:
    static constexpr uint32_t kShortWriteBytes = 128;
    static constexpr uint32_t kRowBytes = 2048, kOpenRows = 4;

    // The row after an open one is opened while that one is in use, which takes no time.
    bool changes_row(Range range) {
        const uint32_t first = range.start / kRowBytes;
        auto found = std::ranges::find_if(open_rows_, [&](uint32_t row) { return first - row <= 1; });
        const bool changes = found == open_rows_.end();
        found -= changes;
        std::rotate(open_rows_.begin(), found, found + 1);
        open_rows_[0] = (range.end - 1) / kRowBytes;
        return changes;
    }

    double serve(Cycle now, double work) {
        const double start = std::max(free_at_, double(now));
        free_at_ = start + work;
        busy_cycles_ += work;
        return start;
    }

    const Costs* costs_;
    std::array<uint32_t, kOpenRows> open_rows_{};  // the one that was used last comes first
    double free_at_ = 0, reads_until_ = 0, writes_until_ = 0, busy_cycles_ = 0;
};

}  // namespace xbench::noc
