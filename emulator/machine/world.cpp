#include "machine/world.h"

#include <algorithm>
#include <cmath>

#include "machine/text.h"

namespace xbench {
namespace {

Cycle cycles(const noc::Chip& chip, const char* name) { return std::llround(chip.cost(name)); }

}  // namespace

World::World(const noc::Chip& chip)
    : chip(chip),
      columns(std::ranges::count(chip.cores, chip.cores.at(0).y, &noc::Coord::y)),
      costs{cycles(chip, "cb_call"), cycles(chip, "wait"), cycles(chip, "set_state")},
      memories(chip),
      network(this->chip),
      scheduler(network, journal),
      tensixes(chip.cores.size()) {
    for (uint32_t core = 0; core < tensixes.size(); ++core) {
        tensixes[core].core = core;
        tensixes[core].coord = chip.cores[core];
        tensixes[core].l1 = &memories.l1(core);
    }
}

std::string World::name(Node node) const {
    if (node.dram) return text("DRAM bank ", node.index);
    return text("core (", node.index % columns, ", ", node.index / columns, ")");
}

std::string describe(const World& world, const Tensix& tensix, uint32_t address) {
    if (const auto id = semaphore_at(address)) return text("semaphore ", *id);
    for (uint32_t cb : tensix.declared_cbs)
        if (const Range range = tensix.cbs[cb].range; range.contains(address))
            return text(hex(address), " (CB ", cb, " + ", address - range.start, ")");
    if (const Tensor* tensor = world.memories.tensor_at(false, address))
        return text(hex(address), " (tensor '", tensor->name, "' + ", address - tensor->range.start, ")");
    return hex(address);
}

void fail(Check check, const Processor& processor, std::string text, std::optional<Site> origin) {
    throw Fault{{processor.site(), std::move(text), origin}, check};
}

}  // namespace xbench
