#include <cstdint>

#include "api/dataflow/dataflow_api.h"

constexpr uint32_t kResults = 16;
constexpr uint32_t kBlock = get_named_compile_time_arg_val("block");
constexpr uint32_t kTileBytes = 2048;

void kernel_main() {
    const uint32_t first = get_arg_val<uint32_t>(0) * kBlock;
    const uint32_t end = first + get_arg_val<uint32_t>(1) * kBlock;
    const auto out = TensorAccessor(TensorAccessorArgs<0>(), get_common_arg_val<uint32_t>(0), kTileBytes);

    for (uint32_t tile = first; tile < end; tile += kBlock) {
        cb_wait_front(kResults, kBlock);
        for (uint32_t i = 0; i < kBlock; ++i)
            noc_async_write_page(tile + i, out, get_read_ptr(kResults) + i * kTileBytes);
        noc_async_writes_flushed();
        cb_pop_front(kResults, kBlock);
    }
    noc_async_write_barrier();
}
