#include "machine/world.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace xbench {
namespace {

Cycle cycles(const noc::Chip& chip, const char* name) { return std::llround(chip.cost(name)); }

}  // namespace

World::World(const noc::Chip& chip, uint32_t cb_base, uint32_t poison)
    : chip(chip),
      wormhole(chip.arch.is_wormhole()),
      columns(std::ranges::count(chip.cores, chip.cores.at(0).y, &noc::Coord::y)),
      cb_base(cb_base),
      poison(poison),
      costs{cycles(chip, "noc_load"), cycles(chip, "register_load"), cycles(chip, "compute_result"),
            cycles(chip, "poll_again")},
      compute_costs{[&](const std::string& name) { return chip.cost(name); }},
      no_costs{[](const std::string& name) { return name.ends_with("_bytes") ? HUGE_VAL : 0; }},
      memories(chip),
      network(this->chip),
      scheduler(network, journal, observers),
      cores(chip.cores.size()) {
    if (cb_base < kArgs.end) throw std::invalid_argument("the CBs start too low in L1");
    for (uint32_t number = 0; number < cores.size(); ++number) {
        cores[number].number = number;
        cores[number].coord = chip.cores[number];
        cores[number].l1 = &memories.l1(number);
    }
}

std::string World::name(Node node) const {
    if (node.dram) return text("DRAM bank ", node.index);
    return text("core (", node.index % columns, ", ", node.index / columns, ")");
}

std::string describe(const World& world, const Core& core, uint32_t address) {
    if (const auto id = semaphore_at(address)) return text("semaphore ", *id);
    if (const auto cb = core.cb_at(address))
        return text(hex(address), " (CB ", *cb, " + ", address - core.cbs[*cb].range.start, ")");
    if (const Tensor* tensor = world.memories.tensor_at(false, address))
        return text(hex(address), " (tensor '", tensor->name, "' + ", address - tensor->range.start, ")");
    return hex(address);
}

std::string describe(const World& world, Node node, uint32_t address) {
    if (!node.dram) return describe(world, world.cores[node.index], address);
    const Tensor* tensor = world.memories.tensor_at(true, address);
    return hex(address) + (tensor ? text(" (tensor '", tensor->name, "')") : "");
}

}  // namespace xbench
