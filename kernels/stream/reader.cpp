#include "api/dataflow/dataflow_api.h"
#include "stage.h"

void kernel_main() {
    const uint32_t first = get_arg_val<uint32_t>(1);
    const auto source = TensorAccessor(TensorAccessorArgs<0>(), get_arg_val<uint32_t>(2), kTileBytes);

    for_each_block([&](uint32_t done, uint32_t count) {
        cb_reserve_back(kInputs, kBlock);
        const uint32_t block = get_write_ptr(kInputs);
        for (uint32_t i = 0; kWorks && i < count; ++i)
            noc_async_read_page(first + done + i, source, block + i * kTileBytes);
        noc_async_read_barrier();
        cb_push_back(kInputs, kBlock);
    });
}
