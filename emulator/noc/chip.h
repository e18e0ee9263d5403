// The chip as the timing model sees it. The values come from hardware/arch.py and emu/model/chip.py.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "base/bits.h"

namespace xbench::noc {

inline constexpr Cycle kNever = ~Cycle{0};
inline constexpr int kNocs = 2;

struct Coord {
    uint8_t x = 0, y = 0;
    bool operator==(const Coord&) const = default;
};

// Each field is the one of that name in hardware/arch.py.
struct Arch {
    std::string name, label;
    uint32_t flit_bytes, packet_bytes;
    uint32_t dram_alignment, l1_alignment;
    uint32_t l1_bytes, dram_end;
    uint32_t max_cbs;
    std::vector<uint32_t> bank_offsets;

    bool is_wormhole() const { return name == "wormhole_b0"; }

    // The bank, and the place in it, that an address at `bank`'s router means. A bank that has an offset shares its
    // memory with the bank before it, and the routers of either reach both.
    std::pair<uint32_t, uint64_t> resolve(uint32_t bank, uint64_t address) const {
        if (bank_offsets[bank]) --bank;
        const uint32_t second = bank + 1 < bank_offsets.size() ? bank_offsets[bank + 1] : 0;
        if (second && address >= second) return {bank + 1, address - second};
        return {bank, address};
    }
};

struct Chip {
    Arch arch;
    int width = 0, height = 0;                    // of the torus of routers
    std::vector<Coord> cores;                     // the coordinates that kernels use, in logical row-major order
    std::vector<uint8_t> router_x, router_y;      // by each x and y that a kernel can name: its router's
    std::vector<std::array<Coord, kNocs>> banks;  // each DRAM bank's router on each NoC
    std::map<std::string, double> costs;

    // Look a cost up once, when setting up. An unknown name throws std::out_of_range.
    double cost(const std::string& name) const { return costs.at(name); }
};

}  // namespace xbench::noc
