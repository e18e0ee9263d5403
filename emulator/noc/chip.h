// The chip as the timing model sees it. The values come from emu/chip.py.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace xbench::noc {

using Cycle = uint64_t;
inline constexpr Cycle kNever = ~Cycle{0};
inline constexpr int kNocs = 2;

struct Coord {
    uint8_t x = 0, y = 0;
    bool operator==(const Coord&) const = default;
};

struct Chip {
    int width = 0, height = 0;                    // of the torus of routers
    std::vector<Coord> cores;                     // the coordinates that kernels use, in logical row-major order
    std::vector<uint8_t> router_x;                // a kernel's x -> its router's x; y is the same in both
    std::vector<std::array<Coord, kNocs>> banks;  // each DRAM bank's router on each NoC
    std::map<std::string, double> costs;

    // Look a cost up once, when setting up. An unknown name throws std::out_of_range.
    double cost(const std::string& name) const { return costs.at(name); }
};

}  // namespace xbench::noc
