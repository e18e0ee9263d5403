// What all twins share. Common args are tensor addresses; runtime args are the NoC coordinates of cores 0, 1, ...
#pragma once
#include <cstdint>

#include "api/dataflow/dataflow_api.h"

enum Tensor : uint32_t { kSrc, kDst, kExtra };

inline uint64_t page_of(Tensor tensor, uint32_t page, uint32_t bytes = PAGE_BYTES) {
    const InterleavedAddrGen<true> pages{.bank_base_address = get_common_arg_val<uint32_t>(tensor), .page_size = bytes};
    return pages.get_noc_addr(page);
}
inline uint32_t x_of(uint32_t core) { return get_arg_val<uint32_t>(2 * core); }
inline uint32_t y_of(uint32_t core) { return get_arg_val<uint32_t>(2 * core + 1); }
inline uint64_t on_core(uint32_t core, uint32_t address) { return get_noc_addr(x_of(core), y_of(core), address); }
inline volatile tt_l1_ptr uint32_t* words(uint32_t address) {
    return reinterpret_cast<volatile tt_l1_ptr uint32_t*>(address);
}
inline volatile tt_l1_ptr uint32_t* semaphore(uint32_t id) { return words(get_semaphore(id)); }

inline void fetch(uint32_t page, uint32_t address, Tensor from = kSrc) {
    noc_async_read(page_of(from, page), address, PAGE_BYTES);
    noc_async_read_barrier();
}
inline void store(uint32_t address, uint32_t page, uint32_t bytes = PAGE_BYTES) {
    noc_async_write(address, page_of(kDst, page, bytes), bytes);
    noc_async_write_barrier();
}
// A stall such as a busy NoC causes. With lag=0 it is nothing; a larger one shows that a race is real.
inline void stall() {
    if constexpr (LAG > 0) {
        riscv_wait(LAG);
    }
}
