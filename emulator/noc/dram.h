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
        const double access = costs_->dram_access + open(range) * costs_->dram_read_row;
        const double start = serve(now, access + range.size() / costs_->dram_bytes_per_cycle);
        reads_until_ = free_at_;
        return start;
    }

    // Writes wait in a queue of their own. While there are reads too, the bus turns between the two.
    void write(Cycle now, uint32_t bytes, std::optional<Range> packet) {
        const bool turns = reads_until_ > now;
        double work = bytes / costs_->dram_bytes_per_cycle * (turns ? 1 + costs_->dram_turn : 1);
        if (packet) {
            work += costs_->dram_access + open(*packet) * costs_->dram_write_row;
            work += bytes < kShortWriteBytes ? costs_->dram_short_write : 0;
        }
        serve(now, work);
        writes_until_ = std::max(writes_until_, double(now)) + work * (turns ? 1 + costs_->dram_reads_share : 1);
    }

    double takes_writes_from() const { return writes_until_ - costs_->dram_write_backlog; }
    double busy_cycles() const { return busy_cycles_; }

private:
    static constexpr uint32_t kShortWriteBytes = 128;
    static constexpr uint32_t kRowBytes = 2048, kOpenRuns = 4;

    // Gives how many rows it must wait to open. Those that follow on from open ones are opened in the meantime.
    uint32_t open(Range range) {
        const Range rows{range.start / kRowBytes, (range.end + kRowBytes - 1) / kRowBytes};
        const auto leads_to = [&](Range run) { return run.start <= rows.start && rows.start <= run.end; };
        auto found = std::ranges::find_if(open_runs_, leads_to);
        const bool jumps = found == open_runs_.end();
        found -= jumps;
        std::rotate(open_runs_.begin(), found, found + 1);
        open_runs_[0] = rows;
        return jumps ? rows.size() : 0;
    }

    double serve(Cycle now, double work) {
        const double start = std::max(free_at_, double(now));
        free_at_ = start + work;
        busy_cycles_ += work;
        return start;
    }

    const Costs* costs_;
    std::array<Range, kOpenRuns> open_runs_{};  // of rows. The one that was used last comes first.
    double free_at_ = 0, reads_until_ = 0, writes_until_ = 0, busy_cycles_ = 0;
};

}  // namespace xbench::noc
