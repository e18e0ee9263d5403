// The far end of a request: a core's L1 or a DRAM bank, behind an interface that holds only so many answers.
#pragma once

#include <algorithm>
#include <vector>

#include "noc/costs.h"
#include "noc/dram.h"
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
        banks_.assign(costs_.chip.banks.size(), DramBank(costs_));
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

    // A packet comes in pieces, and the first says where all of it goes.
    Cycle take_write(Node node, Cycle now, uint32_t bytes, std::optional<Range> packet) {
        if (torus_[node].bank < 0) return now;
        DramBank& bank = banks_[torus_[node].bank];
        const double room_at = bank.takes_writes_from();
        if (room_at >= double(now + 1)) return Cycle(room_at);
        bank.write(now, bytes, packet);
        return now;
    }

    void answered(Node node) { --ports_[node].reads; }

    Supply read(Node node, Cycle now, Range range) {
        if (const int bank = torus_[node].bank; bank >= 0) {
            return {Cycle(banks_[bank].read(now, range)) + costs_.dram_read_latency,
                    range.size() / costs_.dram_bytes_per_cycle};
        }
        const double duration = costs_.l1_read_flit * range.size() / costs_.flit_bytes;
        const double start = std::max(ports_[node].l1_free_at, double(now));
        ports_[node].l1_free_at = start + duration;
        return {Cycle(start) + costs_.l1_latency, duration};
    }

    Supply acknowledge(Node node, Cycle now, Op op) const {
        if (torus_[node].bank >= 0) return {now + costs_.dram_write_latency};
        return {now + (op == Op::Atomic ? costs_.atomic_latency : costs_.l1_latency)};
    }

    std::vector<double> bank_busy_cycles() const {
        std::vector<double> cycles;
        for (const DramBank& bank : banks_) cycles.push_back(bank.busy_cycles());
        return cycles;
    }

private:
    struct Port {
        double next_read = 0;
        uint32_t reads = 0;     // taken, and not yet answered in full
        double l1_free_at = 0;  // as this interface's answers draw on it
    };

    const Costs& costs_;
    const Torus& torus_;
    std::vector<Port> ports_;
    std::vector<DramBank> banks_;  // each serves both NoCs, reads and writes alike
};

}  // namespace xbench::noc
