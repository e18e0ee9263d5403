// A running sum of tiles that lives in a CB (0), in L1 under the packer (1), or in a tile register (2).
#include "timed.h"

SIZE(steps);
SIZE(where);

ALWI void through_a_cb() {
    reconfig_data_format_srca(kA);
    copy_init(kA);
    cb_wait_front(kA, 1);
    produce(kOut, 1, [] { copy_tile(kA, 0, 0); });
    cb_pop_front(kA, 1);
    reconfig_data_format(kOut, kA);
    add_init(kOut, kA);
    for (uint32_t step = 1; step < steps; ++step) {
        cb_wait_front(kOut, 1);
        cb_wait_front(kA, 1);
        produce(kOut, 1, [] {
            add_tiles(kOut, kA, 0, 0, 0);
            cb_pop_front(kOut, 1);
            cb_pop_front(kA, 1);
        });
    }
}

ALWI void under_the_packer() {
    cb_reserve_back(kOut, 1);
    for (uint32_t step = 0; step < steps; step += 2) {
        if (step) pack_reconfig_l1_acc(1);
        tile_regs_acquire();
        add_tiles(kA, kA, step, step + 1, 0);
        tile_regs_commit();
        tile_regs_wait();
        pack_tile<true>(0, kOut, 0);
        tile_regs_release();
        if (step) pack_reconfig_l1_acc(0);
    }
    cb_push_back(kOut, 1);
}

void kernel_main() {
    compute_kernel_hw_startup(kA, kOut, kOut);
    add_init(kA, kA, where == 2);
    repeat(1, [] {
        offer(kA, steps);
        if (where == 0) return through_a_cb();
        cb_wait_front(kA, steps);
        if (where == 1) under_the_packer();
        if (where == 2) {
            produce(kOut, 1, [] {
                for (uint32_t step = 0; step < steps / 2; ++step) add_tiles(kA, kA, step, step + steps / 2, 0);
            });
        }
        cb_pop_front(kA, steps);
    });
}
