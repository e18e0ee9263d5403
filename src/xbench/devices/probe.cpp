// Copies one page through L1, to prove that a device runs kernels.
#include <cstdint>

#include "api/dataflow/dataflow_api.h"

void kernel_main() {
    constexpr uint32_t page_bytes = get_compile_time_arg_val(0);
    constexpr auto layout = TensorAccessorArgs<1>();
    const auto src = TensorAccessor(layout, get_common_arg_val<uint32_t>(0), page_bytes);
    const auto dst = TensorAccessor(layout, get_common_arg_val<uint32_t>(1), page_bytes);

    noc_async_read(src.get_noc_addr(0), get_write_ptr(0), page_bytes);
    noc_async_read_barrier();
    noc_async_write(get_write_ptr(0), dst.get_noc_addr(0), page_bytes);
    noc_async_write_barrier();
}
