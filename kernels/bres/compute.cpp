// Sums weight tile times input block over each output block's entries.
#include <cstdint>

#include "api/compute/common.h"
#include "api/compute/matmul.h"
#include "blocks.h"

void kernel_main() {
    const uint32_t count = get_arg_val<uint32_t>(0);

    compute_kernel_hw_startup<SrcOrder::Reverse>(kWeightCb, kInputCb, kOutputCb);
    matmul_block_init(kWeightCb, kInputCb, false, kBlockTiles, 1, 1);

    for (uint32_t block = 0; block < count; ++block) {
        const uint32_t entries = get_arg_val<uint32_t>(1 + block);
        tile_regs_acquire();
        for (uint32_t entry = 0; entry < entries; ++entry) {
            cb_wait_front(kWeightCb, 1);
            cb_wait_front(kInputCb, kBlockTiles);
            matmul_block(kWeightCb, kInputCb, 0, 0, 0, false, kBlockTiles, 1, 1);
            cb_pop_front(kWeightCb, 1);
            cb_pop_front(kInputCb, kBlockTiles);
        }
        tile_regs_commit();

        cb_reserve_back(kOutputCb, kBlockTiles);
        tile_regs_wait();
        for (uint32_t tile = 0; tile < kBlockTiles; ++tile) {
            pack_tile(tile, kOutputCb);
        }
        tile_regs_release();
        cb_push_back(kOutputCb, kBlockTiles);
    }
}
