// NoC addresses of cores, rectangles and banks.
#pragma once

#include "xbench/common.h"

constexpr uint8_t noc_index = NOC_INDEX;
enum : uint8_t { DM_DEDICATED_NOC, DM_DYNAMIC_NOC };
constexpr uint8_t noc_mode = NOC_MODE;

#define NOC_ADDR_LOCAL_BITS 36
#define NOC_ADDR_COORD_SHIFT 36
#define NOC_ADDR_NODE_ID_BITS 6
#define NOC_NODE_ID_MASK 0x3F
static_assert(NOC_ADDR_LOCAL_BITS == xbench::abi::kOffsetBits && NOC_ADDR_NODE_ID_BITS == xbench::abi::kCoordinateBits);

// Kernels use the same coordinates on both NoCs.
#define NOC_X(x) (x)
#define NOC_Y(y) (y)
#define DYNAMIC_NOC_X(noc, x) (x)
#define DYNAMIC_NOC_Y(noc, y) (y)

#define NOC_XY_ENCODING(x, y) (static_cast<uint32_t>(y) << NOC_ADDR_NODE_ID_BITS | static_cast<uint32_t>(x))
#define NOC_XY_ADDR(x, y, address) ::get_noc_addr_helper(NOC_XY_ENCODING(x, y), address)
#define NOC_MULTICAST_ADDR(x_start, y_start, x_end, y_end, address) \
    ::get_noc_addr_helper(                                          \
        NOC_XY_ENCODING(x_start, y_start) << 2 * NOC_ADDR_NODE_ID_BITS | NOC_XY_ENCODING(x_end, y_end), address)
#define NOC_UNICAST_ADDR_X(address) ((address) >> NOC_ADDR_LOCAL_BITS & NOC_NODE_ID_MASK)
#define NOC_UNICAST_ADDR_Y(address) ((address) >> (NOC_ADDR_LOCAL_BITS + NOC_ADDR_NODE_ID_BITS) & NOC_NODE_ID_MASK)
#define NOC_LOCAL_ADDR_OFFSET(address) ((address) & ((uint64_t{1} << NOC_ADDR_LOCAL_BITS) - 1))

constexpr auto& dram_bank_to_noc_xy = xbench_context.dram_bank_xy;
constexpr auto& l1_bank_to_noc_xy = xbench_context.l1_bank_xy;
constexpr int32_t bank_to_dram_offset[] = {XBENCH_BANK_OFFSETS};
constexpr int32_t bank_to_l1_offset[NUM_L1_BANKS] = {};

constexpr auto& worker_logical_col_to_virtual_col = xbench_context.column_noc_x;
constexpr auto& worker_logical_row_to_virtual_row = xbench_context.row_noc_y;

struct coord_t {
    uint8_t x, y;
};

XBENCH_API coord_t get_virtual_coord_from_worker_logical_coord(uint8_t x, uint8_t y) {
    return {worker_logical_col_to_virtual_col[x], worker_logical_row_to_virtual_row[y]};
}

// As opposed to a register's.
XBENCH_API bool is_l1_address(uint64_t address) { return static_cast<uint32_t>(address) < 0xFF00'0000; }

XBENCH_API constexpr uint64_t get_noc_addr_helper(uint32_t packed_xy, uint32_t address) {
    return uint64_t{packed_xy} << NOC_ADDR_LOCAL_BITS | address;
}

XBENCH_API uint64_t get_noc_addr(uint32_t x, uint32_t y, uint32_t address, uint8_t = noc_index) {
    return NOC_XY_ADDR(x, y, address);
}

XBENCH_API uint64_t get_noc_addr(uint32_t address, uint8_t noc = noc_index) {
    return NOC_XY_ADDR(my_x[noc], my_y[noc], address);
}

XBENCH_API uint64_t get_noc_multicast_addr(uint32_t x_start, uint32_t y_start, uint32_t x_end, uint32_t y_end,
                                           uint32_t address, uint8_t = noc_index) {
    return NOC_MULTICAST_ADDR(x_start, y_start, x_end, y_end, address);
}

template <bool Dram>
XBENCH_API uint64_t get_noc_addr_from_bank_id(uint32_t bank, uint32_t address, uint8_t noc = noc_index) {
    return get_noc_addr_helper(Dram ? dram_bank_to_noc_xy[noc][bank] : l1_bank_to_noc_xy[noc][bank],
                               address + (Dram ? bank_to_dram_offset[bank] : 0));
}

namespace xbench {

XBENCH_API bool is_this_core(uint32_t x, uint32_t y, uint8_t noc) { return x == my_x[noc] && y == my_y[noc]; }
XBENCH_API bool is_on_this_core(uint64_t address, uint8_t noc) {
    return is_this_core(NOC_UNICAST_ADDR_X(address), NOC_UNICAST_ADDR_Y(address), noc);
}

}  // namespace xbench
