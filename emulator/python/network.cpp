#include "python/network.h"

#include <nanobind/stl/array.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "noc/network.h"

namespace nb = nanobind;
using namespace nb::literals;

namespace xbench::noc {
namespace {

using Pair = std::pair<uint8_t, uint8_t>;

Coord coord(Pair pair) { return {pair.first, pair.second}; }

Arch read_arch(nb::handle from) {
    Arch arch;
#define XBENCH_READ(field) arch.field = nb::cast<decltype(arch.field)>(from.attr(#field))
    XBENCH_READ(name);
    XBENCH_READ(label);
    XBENCH_READ(flit_bytes);
    XBENCH_READ(packet_bytes);
    XBENCH_READ(dram_alignment);
    XBENCH_READ(l1_alignment);
    XBENCH_READ(l1_bytes);
    XBENCH_READ(dram_end);
    XBENCH_READ(max_cbs);
    XBENCH_READ(bank_offsets);
#undef XBENCH_READ
    return arch;
}

void make_chip(Chip* self, nb::handle arch, const std::vector<Pair>& cores, std::vector<uint8_t> router_x,
               std::vector<uint8_t> router_y, const std::vector<std::array<Pair, kNocs>>& banks,
               std::map<std::string, double> costs) {
    Chip* chip = new (self) Chip{read_arch(arch),
                                 nb::cast<int>(arch.attr("width")),
                                 nb::cast<int>(arch.attr("height")),
                                 {},
                                 std::move(router_x),
                                 std::move(router_y),
                                 {},
                                 std::move(costs)};
    for (Pair core : cores) chip->cores.push_back(coord(core));
    for (const auto& routers : banks) chip->banks.push_back({coord(routers[0]), coord(routers[1])});
}

void issue(Network& network, Cycle time, uint32_t tag, Op op, Pair issuer, Pair peer, std::optional<Pair> end,
           int8_t bank, uint32_t bytes, uint8_t noc, uint8_t channel, bool loopback, bool linked, bool posted) {
    network.issue({tag, op, noc, channel, bytes, coord(issuer), coord(peer), coord(end.value_or(peer)), bank,
                   end.has_value(), loopback, linked, posted, false},
                  time);
}

std::optional<std::tuple<Cycle, Event::Kind, uint32_t, Pair>> advance(Network& network, Cycle limit) {
    const std::optional<Event> event = network.advance(limit);
    if (!event) return std::nullopt;
    return {{event->time, event->kind, event->tag, {event->core.x, event->core.y}}};
}

std::map<std::tuple<int, int, int, char>, double> link_loads(const Network& network) {
    std::map<std::tuple<int, int, int, char>, double> loads;
    for (const Loads::Link& link : network.loads().links)
        loads[{link.noc, link.router.x, link.router.y, link.axis}] = link.busy_cycles;
    return loads;
}

}  // namespace

void bind(nb::module_& module) {
    nb::class_<Chip>(module, "NocChip")
        .def("__init__", make_chip, "arch"_a, "cores"_a, "router_x"_a, "router_y"_a, "banks"_a, "costs"_a);
    nb::enum_<Op>(module, "NocOp")
        .value("read", Op::Read)
        .value("write", Op::Write)
        .value("inline_write", Op::InlineWrite)
        .value("atomic", Op::Atomic);
    nb::enum_<Event::Kind>(module, "NocEvent")
        .value("issued", Event::Kind::Issued)
        .value("source_read", Event::Kind::SourceRead)
        .value("delivered", Event::Kind::Delivered)
        .value("done", Event::Kind::Done);
    nb::class_<Network>(module, "Network")
        .def(nb::init<const Chip&>())
        .def("reset", &Network::reset, "draw"_a = 0)
        .def("issue", issue, "time"_a, "tag"_a, "op"_a, "issuer"_a, "peer"_a = Pair{}, "end"_a = nb::none(),
             "bank"_a = -1, "size"_a = 0, "noc"_a = 0, "channel"_a = kUnicastChannel, "loopback"_a = false,
             "linked"_a = false, "posted"_a = false)
        .def("advance", advance, "limit"_a = kNever)
        .def("link_loads", link_loads);
}

}  // namespace xbench::noc
