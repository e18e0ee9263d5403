// A compute kernel's view of a CB, in which addresses and sizes count in units of 16 bytes.
#pragma once

#include "xbench/trap.h"

constexpr uint32_t cb_addr_shift = 4;

namespace xbench {

// Reads and writes like a number of such units, but holds bytes, which is what the emulator keeps.
class Sixteens {
public:
    XBENCH_API operator uint32_t() const { return bytes_ >> cb_addr_shift; }
    XBENCH_API Sixteens& operator=(uint32_t units) { return bytes_ = units << cb_addr_shift, *this; }
    XBENCH_API Sixteens& operator+=(uint32_t units) { return *this = *this + units; }
    XBENCH_API Sixteens& operator-=(uint32_t units) { return *this = *this - units; }
    XBENCH_API Sixteens& operator*=(uint32_t factor) { return *this = *this * factor; }

private:
    uint32_t bytes_;
};

}  // namespace xbench

struct LocalCBInterface {
    xbench::Sixteens fifo_size, fifo_limit, fifo_page_size;
    uint32_t fifo_num_pages;
    xbench::Sixteens fifo_rd_ptr, fifo_wr_ptr, fifo_wr_tile_ptr;
    // The emulator keeps its own counts. A kernel can publish these only with Tensix instructions, which it lacks.
    uint16_t tiles_acked, tiles_received;
};
static_assert(sizeof(LocalCBInterface) == sizeof(xbench::abi::CbInterface));
