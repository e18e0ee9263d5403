// Multiplies one step of A by one step of B, a sub-block at a time. The packer adds each step to the sums in L1.
#include "api/compute/common.h"
#include "api/compute/matmul.h"
#include "sizes.h"

void multiply_sub_block(uint32_t m, uint32_t n) {
    tile_regs_acquire();
    for (uint32_t k = 0; k < kBlockK; ++k) {
        matmul_block(kCbA, kCbB, m * kBlockK + k, k * kBlockN + n, 0, false, kSubN, kSubM, kBlockK);
    }
    tile_regs_commit();
}

void pack_sub_block(uint32_t first_page) {
    tile_regs_wait();
    for (uint32_t tile = 0; tile < kSubTiles; ++tile) pack_tile<true>(tile, kCbOut, first_page + tile);
    tile_regs_release();
}

void kernel_main() {
    compute_kernel_hw_startup<SrcOrder::Reverse>(kCbA, kCbB, kCbOut);
    matmul_block_init(kCbA, kCbB, false, kSubN, kSubM, kBlockK);
    cb_reserve_back(kCbOut, kBlockM * kBlockN);

    for (uint32_t step = 0; step < kSteps; ++step) {
        if (step == 1) pack_reconfig_l1_acc(1);
        cb_wait_front(kCbA, kBlockM * kBlockK);
        cb_wait_front(kCbB, kBlockK * kBlockN);
        uint32_t page = 0;  // from the CB's write pointer, which each push moves
        for (uint32_t m = 0; m < kBlockM; m += kSubM) {
            for (uint32_t n = 0; n < kBlockN; n += kSubN) {
                multiply_sub_block(m, n);
                pack_sub_block(page);
                if (step == kSteps - 1) {
                    cb_push_back(kCbOut, kSubTiles);
                } else {
                    page += kSubTiles;
                }
            }
        }
        cb_pop_front(kCbA, kBlockM * kBlockK);
        cb_pop_front(kCbB, kBlockK * kBlockN);
    }
    pack_reconfig_l1_acc(0);
}
