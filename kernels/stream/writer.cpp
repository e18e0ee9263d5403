#include "api/dataflow/dataflow_api.h"
#include "stage.h"

void kernel_main() {
    const uint32_t first = get_arg_val<uint32_t>(1);
    const auto out = TensorAccessor(TensorAccessorArgs<0>(), get_arg_val<uint32_t>(2), kTileBytes);

    for_each_block([&](uint32_t done, uint32_t count) {
        cb_wait_front(kResults, kBlock);
        const uint32_t block = get_read_ptr(kResults);
        for (uint32_t i = 0; kWorks && i < count; ++i)
            noc_async_write_page(first + done + i, out, block + i * kTileBytes);
        noc_async_writes_flushed();
        cb_pop_front(kResults, kBlock);
    });
    noc_async_write_barrier();
}
