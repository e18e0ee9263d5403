#include <cstdint>

#include "api/dataflow/dataflow_api.h"

constexpr uint32_t kGates = 0, kUps = 1;
constexpr uint32_t kBlock = get_named_compile_time_arg_val("block");
constexpr uint32_t kTileBytes = 2048;

void kernel_main() {
    const uint32_t first = get_arg_val<uint32_t>(0) * kBlock;
    const uint32_t end = first + get_arg_val<uint32_t>(1) * kBlock;
    constexpr auto gate_args = TensorAccessorArgs<0>();
    constexpr auto up_args = TensorAccessorArgs<gate_args.next_compile_time_args_offset()>();
    const auto gate = TensorAccessor(gate_args, get_common_arg_val<uint32_t>(0), kTileBytes);
    const auto up = TensorAccessor(up_args, get_common_arg_val<uint32_t>(1), kTileBytes);

    for (uint32_t tile = first; tile < end; tile += kBlock) {
        cb_reserve_back(kGates, kBlock);
        cb_reserve_back(kUps, kBlock);
        for (uint32_t i = 0; i < kBlock; ++i) {
            noc_async_read_page(tile + i, gate, get_write_ptr(kGates) + i * kTileBytes);
            noc_async_read_page(tile + i, up, get_write_ptr(kUps) + i * kTileBytes);
        }
        noc_async_read_barrier();
        cb_push_back(kGates, kBlock);
        cb_push_back(kUps, kBlock);
    }
}
