// Multicast addressing that is the same on both NoCs.
#pragma once

#include <cstdint>

#include "api/dataflow/dataflow_api.h"

// Five runtime args: a rectangle in NoC coordinates, and a count of cores.
struct Rectangle {
    static constexpr uint32_t kArgs = 5;

    uint32_t min_x, min_y, max_x, max_y, cores;

    static Rectangle from_args(uint32_t slot) {
        return {get_arg_val<uint32_t>(slot), get_arg_val<uint32_t>(slot + 1), get_arg_val<uint32_t>(slot + 2),
                get_arg_val<uint32_t>(slot + 3), get_arg_val<uint32_t>(slot + 4)};
    }

    // NoC 1 runs the other way, so its multicasts start at the far corner.
    uint64_t multicast_address(uint32_t l1_address) const {
        return noc_index == 0 ? get_noc_multicast_addr(min_x, min_y, max_x, max_y, l1_address)
                              : get_noc_multicast_addr(max_x, max_y, min_x, min_y, l1_address);
    }
};
