// Writes this core's two results side by side.
#include "api/dataflow/dataflow_api.h"

void kernel_main() {
    constexpr uint32_t kBytes = get_tile_size(16);
    const auto out = TensorAccessor(TensorAccessorArgs<0>(), get_common_arg_val<uint32_t>(0), kBytes);
    for (uint32_t i = 0; i < 2; ++i) {
        cb_wait_front(16, 1);
        noc_async_write(get_read_ptr(16), out.get_noc_addr(2 * get_arg_val<uint32_t>(0) + i), kBytes);
        noc_async_write_barrier();
        cb_pop_front(16, 1);
    }
}
