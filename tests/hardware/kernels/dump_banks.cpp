// Copies the same span of each bank into a row of the `dump` tensor. Banks are given as a number, or as x and y.
#include <cstdint>

#include "api/dataflow/dataflow_api.h"

void kernel_main() {
    const uint32_t dump_address = get_arg_val<uint32_t>(0);
    const uint32_t address = get_arg_val<uint32_t>(1);
    const uint32_t bytes = get_arg_val<uint32_t>(2);
    const bool in_dram = get_arg_val<uint32_t>(3);
    const uint32_t banks = get_arg_val<uint32_t>(4);
    const InterleavedAddrGen<true> dump{dump_address, bytes};
    const uint32_t scratch = get_write_ptr(0);

    for (uint32_t row = 0; row < banks; ++row) {
        const uint32_t x = get_arg_val<uint32_t>(5 + 2 * row), y = get_arg_val<uint32_t>(6 + 2 * row);
        noc_async_read(in_dram ? get_noc_addr_from_bank_id<true>(x, address) : get_noc_addr(x, y, address), scratch,
                       bytes);
        noc_async_read_barrier();
        noc_async_write(scratch, dump.get_noc_addr(row), bytes);
        noc_async_write_barrier();
    }
}
