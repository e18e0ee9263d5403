// The entry points by which tt-umd drives a simulator's library, and the PCI windows behind them.
#include <array>
#include <cstring>
#include <stdexcept>

#include "host/link.h"

namespace xbench::host {
namespace {

constexpr uint64_t kMib = 1 << 20;
// Any will do, as the driver asks for them.
constexpr uint64_t kBars[] = {uint64_t{1} << 32, uint64_t{2} << 32, uint64_t{32} << 32};
constexpr uint64_t kWindowRegisters = 0x1FC0'0000;  // in BAR 0

// A run of equal windows. Each has a register with the high bits of an address, and then the nodes that it reaches.
struct Windows {
    uint64_t start;
    uint32_t count, size_bits;
};
constexpr Windows kWormhole[] = {{kBars[0], 156, 20}, {kBars[0] + 156 * kMib, 10, 21}, {kBars[0] + 176 * kMib, 20, 24}};
constexpr Windows kBlackhole[] = {{kBars[0], 202, 21}, {kBars[2], 8, 32}};

std::array<uint8_t, 4096> registers;

Link& link() {
    if (!the_link) throw std::runtime_error("ttnn has the emulator only in the script's own process, not in a child");
    return *the_link;
}

// Calls `access(node, address)` for each node behind an address of the host's.
template <typename Access>
void through_window(uint64_t at, Access access) {
    const bool is_wormhole = link().is_wormhole;
    const uint32_t register_bytes = is_wormhole ? 8 : 12, address_bits = is_wormhole ? 36 : 64;
    uint32_t first = 0;
    for (const auto [start, count, size_bits] : is_wormhole ? std::span<const Windows>(kWormhole) : kBlackhole) {
        const uint64_t number = (at - start) >> size_bits;
        first += count;
        if (number >= count) continue;
        unsigned __int128 bits = 0;
        std::memcpy(&bits, &registers[(first - count + number) * register_bytes], register_bytes);
        const auto take = [&](uint32_t width) {
            return static_cast<uint64_t>(std::exchange(bits, bits >> width)) & ((uint64_t{1} << width) - 1);
        };
        const uint64_t address = take(address_bits - size_bits) << size_bits | at % (uint64_t{1} << size_bits);
        const uint8_t end_x = take(6), end_y = take(6), start_x = take(6), start_y = take(6);
        take(is_wormhole ? 1 : 2);  // which NoC
        if (!take(1)) return access(noc::Coord{end_x, end_y}, address);
        for (uint8_t y = start_y; y <= end_y; ++y)
            for (uint8_t x = start_x; x <= end_x; ++x) access(noc::Coord{x, y}, address);
        return;
    }
}

noc::Coord coord(uint32_t x, uint32_t y) { return {static_cast<uint8_t>(x), static_cast<uint8_t>(y)}; }

}  // namespace

#define XBENCH_EXPORT extern "C" __attribute__((visibility("default")))

XBENCH_EXPORT void libttsim_init() { link(); }
XBENCH_EXPORT void libttsim_exit() {}
XBENCH_EXPORT void libttsim_clock(uint32_t) {}
XBENCH_EXPORT void libttsim_set_pci_dma_mem_callbacks(void*, void*) {}

XBENCH_EXPORT uint32_t libttsim_pci_config_rd32(uint32_t function, uint32_t offset) {
    constexpr uint32_t kVendor = 0x1E52, kFirstBar = 0x10, kIs64Bit = 4;
    if (function) return UINT32_MAX;
    if (offset == 0) return (link().is_wormhole ? 0x401Eu : 0xB140u) << 16 | kVendor;
    const uint32_t bar = (offset - kFirstBar) / 8;
    return bar < std::size(kBars) ? (kBars[bar] | kIs64Bit) >> offset % 8 * 8 : 0;
}

XBENCH_EXPORT void libttsim_pci_mem_rd_bytes(uint64_t at, uint8_t* to, uint32_t size) {
    std::memset(to, 0, size);
    through_window(at, [&](noc::Coord node, uint64_t address) { link().read(node, address, {to, size}); });
}

XBENCH_EXPORT void libttsim_pci_mem_wr_bytes(uint64_t at, const uint8_t* from, uint32_t size) {
    if (const uint64_t offset = at - kBars[0] - kWindowRegisters; offset < registers.size() - size && size < 64)
        return void(std::memcpy(&registers[offset], from, size));
    through_window(at, [&](noc::Coord node, uint64_t address) { link().write(node, address, {from, size}); });
}

XBENCH_EXPORT void libttsim_tile_rd_bytes(uint32_t x, uint32_t y, uint64_t address, uint8_t* to, uint32_t size) {
    link().read(coord(x, y), address, {to, size});
}

XBENCH_EXPORT void libttsim_tile_wr_bytes(uint32_t x, uint32_t y, uint64_t address, const uint8_t* from,
                                          uint32_t size) {
    link().write(coord(x, y), address, {from, size});
}

}  // namespace xbench::host
