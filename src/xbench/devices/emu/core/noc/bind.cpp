#include "noc/bind.h"

#include <nanobind/stl/array.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "noc/chip.h"

namespace nb = nanobind;
using namespace nb::literals;

namespace xbench::noc {
namespace {

using Pair = std::pair<uint8_t, uint8_t>;

Coord coord(Pair pair) { return {pair.first, pair.second}; }

void make_chip(Chip* self, int width, int height, const std::vector<Pair>& cores, std::vector<uint8_t> router_x,
               const std::vector<std::array<Pair, kNocs>>& banks, std::map<std::string, double> costs) {
    Chip* chip = new (self) Chip{width, height, {}, std::move(router_x), {}, std::move(costs)};
    for (Pair core : cores) chip->cores.push_back(coord(core));
    for (const auto& routers : banks) chip->banks.push_back({coord(routers[0]), coord(routers[1])});
}

}  // namespace

void bind(nb::module_& module) {
    nb::class_<Chip>(module, "NocChip")
        .def("__init__", make_chip, "width"_a, "height"_a, "cores"_a, "router_x"_a, "banks"_a, "costs"_a);
}

}  // namespace xbench::noc
