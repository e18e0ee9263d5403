#include "machine/start.h"

#include <algorithm>
#include <cmath>

namespace xbench {
namespace {

constexpr uint16_t kMathThread = 1;

// emu/model/costs.py gives their values and meanings.
struct Costs {
    const noc::Chip& chip;
#define XBENCH_COST(name) const double name = chip.cost(#name)
    XBENCH_COST(start_hop);
    XBENCH_COST(start_noc);
    XBENCH_COST(start_copy);
    XBENCH_COST(cache_bytes);
    XBENCH_COST(math_cache_bytes);
    XBENCH_COST(ncrisc_cache_bytes);
#undef XBENCH_COST
};

bool is_math(const Processor& processor) { return processor.computes() && processor.thread == kMathThread; }
bool is_ncrisc(const Processor& processor) { return processor.kind == abi::Processor::kNcrisc; }

// When the go signal, a multicast, reaches a core.
double told_at(const Costs& costs, const Core& core) {
    return (costs.chip.router_x[core.coord.x] + costs.chip.router_y[core.coord.y]) * costs.start_hop;
}

// BRISC starts the compute threads first. Then it sets up the NoC, and waits for NCRISC's code to be copied.
double firmware_cycles(const Costs& costs, const Processor& processor) {
    if (processor.computes()) return 0;
    double cycles = costs.start_noc;
    for (const Processor* other : processor.core->processors) {
        if (!is_ncrisc(*other)) continue;
        for (const riscv::Image::Line& line : other->image->lines) cycles += line.scalar * costs.start_copy;
    }
    return cycles;
}

double cache_bytes(const Costs& costs, const Processor& processor) {
    return is_ncrisc(processor) ? costs.ncrisc_cache_bytes
           : is_math(processor) ? costs.math_cache_bytes
                                : costs.cache_bytes;
}

}  // namespace

// A launch's time runs from the first processor's start, as the card's profiler counts it.
void set_starts(const World& world, std::span<Processor* const> processors) {
    const Costs costs{world.chip};
    Cycle first = noc::kNever;
    for (Processor* processor : processors) {
        processor->time = std::llround(told_at(costs, *processor->core) + firmware_cycles(costs, *processor));
        first = std::min(first, processor->time);
    }
    for (Processor* processor : processors) {
        processor->now.began = processor->now.last_contact = processor->time -= first;
        processor->cache.reset(*processor->image, std::lround(cache_bytes(costs, *processor)));
    }
}

}  // namespace xbench
