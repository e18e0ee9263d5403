// An outer product of tiles, a sub-block at a time, packed in row order.
#include "timed.h"

SIZE(side);
SIZE(high);
SIZE(wide);

void kernel_main() {
    compute_kernel_hw_startup<SrcOrder::Reverse>(kA, kB, kOut);
    repeat(side * side, [] {
        reconfig_data_format(kB, kA);
        pack_reconfig_data_format(kOut);
        matmul_block_init(kA, kB, false, wide, high, 1);
        for (uint32_t m = 0; m < side; m += high) {
            cb_reserve_back(kOut, high * side);
            for (uint32_t n = 0; n < side; n += wide) {
                tile_regs_acquire();
                matmul_block(kA, kB, m, n, 0, false, wide, high, 1);
                tile_regs_commit();
                tile_regs_wait();
                for (uint32_t i = 0; i < high * wide; ++i) pack_tile<true>(i, kOut, i / wide * side + n + i % wide);
                tile_regs_release();
            }
            cb_push_back(kOut, high * side);
        }
    });
}
