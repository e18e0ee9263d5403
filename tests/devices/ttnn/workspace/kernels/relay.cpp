#include <cstdint>

#include "api/dataflow/dataflow_api.h"

void kernel_main() {
    const auto src = TensorAccessor(TensorAccessorArgs<0>(), get_arg_val<uint32_t>(0));
    const auto dst = TensorAccessor(TensorAccessorArgs<0>(), get_arg_val<uint32_t>(1));
    if (get_arg_val<uint32_t>(2)) {
        noc_async_read(src.get_noc_addr(0), get_write_ptr(0), 64);
        noc_async_read_barrier();
    }
    if (get_arg_val<uint32_t>(3)) {
        noc_async_write(get_write_ptr(0), dst.get_noc_addr(0), 64);
        noc_async_write_barrier();
    }
    const volatile uint32_t spins = get_arg_val<uint32_t>(4);
    while (spins) {
    }
}
