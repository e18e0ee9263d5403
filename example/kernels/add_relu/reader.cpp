// Reads this core's share of the tiles of two tensors into circular buffers 0 and 1.
#include <cstdint>

#include "api/dataflow/dataflow_api.h"

void kernel_main() {
    constexpr uint32_t tile_bytes = get_tile_size(0);
    constexpr auto a_args = TensorAccessorArgs<0>();
    constexpr auto b_args = TensorAccessorArgs<a_args.next_compile_time_args_offset()>();
    const auto a = TensorAccessor(a_args, get_common_arg_val<uint32_t>(0), tile_bytes);
    const auto b = TensorAccessor(b_args, get_common_arg_val<uint32_t>(1), tile_bytes);
    const uint32_t first = get_arg_val<uint32_t>(0);
    const uint32_t count = get_arg_val<uint32_t>(1);

    for (uint32_t tile = first; tile < first + count; ++tile) {
        cb_reserve_back(0, 1);
        cb_reserve_back(1, 1);
        noc_async_read(a.get_noc_addr(tile), get_write_ptr(0), tile_bytes);
        noc_async_read(b.get_noc_addr(tile), get_write_ptr(1), tile_bytes);
        noc_async_read_barrier();
        cb_push_back(0, 1);
        cb_push_back(1, 1);
    }
}
