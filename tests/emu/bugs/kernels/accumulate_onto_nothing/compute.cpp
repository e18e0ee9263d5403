#include "common/tiles.h"

void kernel_main() {
    compute_kernel_hw_startup(0, 16);
    copy_init(0);
    cb_reserve_back(16, 1);
    for (uint32_t page = 0; page < PAGES; ++page) {
        take(0);
        tile_regs_commit();
        tile_regs_wait();
        pack_reconfig_l1_acc(WITH_BUG || page > 0);  // BUG
        pack_tile<true>(0, 16, 0);                   // BUG
        tile_regs_release();
    }
    pack_reconfig_l1_acc(0);
    cb_push_back(16, 1);
}
