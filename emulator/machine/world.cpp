#include "machine/world.h"

#include <algorithm>
#include <cmath>

#include "machine/text.h"
#include "races/detector.h"

namespace xbench {
namespace {

Cycle cycles(const noc::Chip& chip, const char* name) { return std::llround(chip.cost(name)); }

std::vector<Site> listed(std::optional<Site> site) { return site ? std::vector{*site} : std::vector<Site>{}; }

}  // namespace

World::World(const noc::Chip& chip, uint32_t cb_base, uint32_t poison)
    : chip(chip),
      columns(std::ranges::count(chip.cores, chip.cores.at(0).y, &noc::Coord::y)),
      cb_base(cb_base),
      poison(poison),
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

World::~World() = default;

std::string World::name(Node node) const {
    if (node.dram) return text("DRAM bank ", node.index);
    return text("core (", node.index % columns, ", ", node.index / columns, ")");
}

std::string describe(const World& world, const Tensix& tensix, uint32_t address) {
    if (const auto id = semaphore_at(address)) return text("semaphore ", *id);
    if (const auto cb = tensix.cb_at(address))
        return text(hex(address), " (CB ", *cb, " + ", address - tensix.cbs[*cb].range.start, ")");
    if (const Tensor* tensor = world.memories.tensor_at(false, address))
        return text(hex(address), " (tensor '", tensor->name, "' + ", address - tensor->range.start, ")");
    return hex(address);
}

std::string describe(const World& world, Node node, uint32_t address) {
    if (!node.dram) return describe(world, world.tensixes[node.index], address);
    const Tensor* tensor = world.memories.tensor_at(true, address);
    return hex(address) + (tensor ? text(" (tensor '", tensor->name, "')") : "");
}

static std::pair<uint64_t, uint64_t> waivers_at(const World& world, Site site) {
    const auto [waived, added] = world.waived.try_emplace({site.kernel, site.pc, site.ra});
    if (added) waived->second = world.waivers(site);
    return waived->second;
}

bool applies(const World& world, Check check, Site site) {
    return world.checks[check] && Checks{waivers_at(world, site).first}[check];
}

bool is_excused(const World& world, Check check, Site site) { return !Checks{waivers_at(world, site).second}[check]; }

bool is_news(World& world, Check check, Site site) {
    return applies(world, check, site) && world.journal.noted.insert({check, site.kernel, site.core, site.pc}).second;
}

void note(World& world, Check check, Site site, std::string text, std::optional<Site> mention) {
    if ((!mention || applies(world, check, *mention)) && is_news(world, check, site))
        world.journal.notes.push_back({{site, std::move(text), listed(mention)}, check});
}

void fail(const World& world, Fault fault) {
    const Site site = fault.finding.site;
    const auto excused = [&](Site each) { return fault.check && is_excused(world, *fault.check, each); };
    if (!excused(site) || !std::ranges::all_of(fault.finding.mentions, excused)) throw fault;
    fault.excused = true;
    if (world.journal.noted.insert({*fault.check, site.kernel, site.core, site.pc}).second)
        world.journal.notes.push_back(std::move(fault));
}

void fail(const World& world, Check check, const Processor& processor, std::string text, std::optional<Site> mention) {
    fail(world, {{processor.site(), std::move(text), listed(mention)}, check});
}

}  // namespace xbench
