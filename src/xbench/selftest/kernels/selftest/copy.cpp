#include <cstdint>

#include "api/dataflow/dataflow_api.h"

void kernel_main() {
    const uint32_t page = get_arg_val<uint32_t>(0);
    const uint32_t bytes = get_common_arg_val<uint32_t>(2);
    const auto src = TensorAccessor(TensorAccessorArgs<0>(), get_common_arg_val<uint32_t>(0), bytes);
    const auto dst = TensorAccessor(TensorAccessorArgs<0>(), get_common_arg_val<uint32_t>(1), bytes);

    noc_async_read(src.get_noc_addr(page), get_write_ptr(0), bytes);
    noc_async_read_barrier();
    noc_async_write(get_write_ptr(0), dst.get_noc_addr(page), bytes);
    noc_async_write_barrier();
}
