// Writes this core's output blocks to DRAM.
#include <cstdint>

#include "api/dataflow/dataflow_api.h"
#include "blocks.h"

void kernel_main() {
    const uint32_t tile_bytes = get_tile_size(kOutputCb);
    const auto output = TensorAccessor(TensorAccessorArgs<0>(), get_common_arg_val<uint32_t>(0), tile_bytes);
    const uint32_t first = get_arg_val<uint32_t>(0);
    const uint32_t count = get_arg_val<uint32_t>(1);

    for (uint32_t block = first; block < first + count; ++block) {
        cb_wait_front(kOutputCb, kBlockTiles);
        const uint32_t tiles = get_read_ptr(kOutputCb);
        for (uint32_t tile = 0; tile < kBlockTiles; ++tile) {
            noc_async_write(tiles + tile * tile_bytes, output.get_noc_addr(block * kBlockTiles + tile), tile_bytes);
        }
        noc_async_writes_flushed();
        cb_pop_front(kOutputCb, kBlockTiles);
    }
    noc_async_write_barrier();
}
