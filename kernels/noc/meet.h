#pragma once

#include <cstdint>

#include "api/dataflow/dataflow_api.h"

// Every core counts itself in on semaphore 0 of the core at (x, y), and reads the count into `scratch` until it is
// full. Tenstorrent's measurements of DRAM start this way, and the spread with which the cores leave is part of them.
inline void meet(uint32_t x, uint32_t y, uint32_t cores, uint32_t scratch) {
    const uint64_t count = get_noc_addr(x, y, get_semaphore(0));
    noc_semaphore_inc(count, 1);
    noc_async_atomic_barrier();
    do {
        noc_async_read(count, scratch, sizeof(uint32_t));
        noc_async_read_barrier();
    } while (*reinterpret_cast<volatile tt_l1_ptr uint32_t*>(scratch) < cores);
}
