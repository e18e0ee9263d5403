// The far end of a request: a core's L1 or a DRAM bank, behind an interface that holds only so many answers.
#pragma once

#include <algorithm>
#include <vector>

#include "noc/costs.h"
#include "noc/torus.h"

namespace xbench::noc {

class Memories {
public:
    // When an answer's first flit can leave, and how long its last takes after that.
    struct Supply {
        Cycle ready;
        double duration = 0;
    };

    Memories(const Costs& costs, const Torus& torus) : costs_(costs), torus_(torus) { reset(); }

    void reset() {
        ports_.assign(torus_.nodes(), {});
        banks_.assign(costs_.chip.banks.size(), {});
    }

    // These two say when the request can be taken, and take it if that is now. kNever: not before `answered`.
    Cycle take_read(Node node, Cycle now) {
        Port& port = ports_[node];
        const bool dram = torus_[node].bank >= 0;
        if (port.reads >= (dram ? costs_.dram_pending_responses : costs_.pending_responses)) return kNever;
        if (Cycle(port.next_read) > now) return Cycle(port.next_read);
        port.next_read =
            std::max(port.next_read, double(now)) + (dram ? costs_.dram_read_service : costs_.read_service);
        ++port.reads;
        return now;
    }

    Cycle take_write(Node node, Cycle now, uint32_t bytes, bool first) {
        if (torus_[node].bank < 0) return now;
        Bank& bank = banks_[torus_[node].bank];
        const double room_at = bank.free_at - costs_.dram_write_backlog;
        if (room_at >= double(now + 1)) return Cycle(room_at);
        const double access = costs_.dram_access + (bytes < kShortWriteBytes ? costs_.dram_short_write : 0);
        bank.serve(now, bytes / costs_.dram_bytes_per_cycle + (first ? access : 0));
        return now;
    }

    void answered(Node node) { --ports_[node].reads; }

    Supply read(Node node, Cycle now, uint32_t bytes) {
        if (torus_[node].bank < 0) {
            const double duration = costs_.l1_read_flit * bytes / costs_.flit_bytes;
            return {Cycle(ports_[node].l1.serve(now, duration)) + costs_.l1_latency, duration};
        }
        const double duration = bytes / costs_.dram_bytes_per_cycle;
        const double start = banks_[torus_[node].bank].serve(now, duration + costs_.dram_access);
        return {Cycle(start) + costs_.dram_read_latency, duration};
    }

    Supply acknowledge(Node node, Cycle now, Op op) const {
        if (torus_[node].bank >= 0) return {now + costs_.dram_write_latency};
        return {now + (op == Op::Atomic ? costs_.atomic_latency : costs_.l1_latency)};
    }

    std::vector<double> bank_busy_cycles() const {
        std::vector<double> cycles;
        for (const Bank& bank : banks_) cycles.push_back(bank.busy_cycles);
        return cycles;
    }

private:
    static constexpr uint32_t kShortWriteBytes = 128;

    // A memory serves in the order of arrival.
    struct Bank {
        double free_at = 0;
        double busy_cycles = 0;

        double serve(Cycle now, double work) {
            const double start = std::max(free_at, double(now));
            free_at = start + work;
            busy_cycles += work;
            return start;
        }
    };

    struct Port {
        double next_read = 0;
        uint32_t reads = 0;  // taken, and not yet answered in full
        Bank l1;             // as this interface's answers draw on it
    };

    const Costs& costs_;
    const Torus& torus_;
    std::vector<Port> ports_;
    std::vector<Bank> banks_;  // each serves both NoCs, reads and writes alike
};

}  // namespace xbench::noc
