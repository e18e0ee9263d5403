#include "machine/start.h"

#include <algorithm>
#include <cmath>

namespace xbench {
namespace {

constexpr uint16_t kMathThread = 1;

// When the go signal reaches a core. The dispatcher multicasts it on NoC 1, from the far corner.
Cycle told_at(const World& world, const Core& core) {
    const noc::Chip& chip = world.chip;
    int hops = chip.width - chip.router_x[core.coord.x] + chip.height - chip.router_y[core.coord.y];
    if (chip.cost("start_dir")) hops = chip.width + chip.height - hops;
    return std::llround(hops * world.costs.start_hop);
}

uint32_t cache_bytes(const World::Costs& costs, const Processor& processor) {
    if (processor.kind == abi::Processor::kNcrisc) return costs.ncrisc_cache_bytes;
    return processor.computes() && processor.thread == kMathThread ? costs.math_cache_bytes : costs.cache_bytes;
}

}  // namespace

// A launch's time runs from the first processor's start, as the card's profiler counts it.
void set_starts(const World& world, std::span<Processor* const> processors) {
    const World::Costs& costs = world.costs;
    Cycle first = noc::kNever;
    for (Processor* processor : processors) {
        processor->time = told_at(world, *processor->core) + (processor->computes() ? costs.compute_late : 0);
        first = std::min(first, processor->time);
    }
    for (Processor* processor : processors) {
        processor->now.began = processor->now.last_contact = processor->time -= first;
        processor->time += processor->computes() ? costs.compute_start : costs.start;
        processor->cache.reset(*processor->image, cache_bytes(costs, *processor));
    }
}

}  // namespace xbench
