// Zero padding for the data-movement kernels of segtail.
#pragma once

#include <cstdint>

#include "api/dataflow/dataflow_api.h"

inline void store_zeros(uint32_t address, uint32_t bytes) {
    volatile tt_l1_ptr uint32_t* words = reinterpret_cast<volatile tt_l1_ptr uint32_t*>(address);
    for (uint32_t word = 0; word < bytes / sizeof(uint32_t); ++word) {
        words[word] = 0;
    }
}
