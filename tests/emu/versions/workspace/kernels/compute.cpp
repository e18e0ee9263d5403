// Gives exp(a @ b), then a + b. The names of two inits depend on the version of tt-metal.
#include "api/compute/compute_kernel_hw_startup.h"
#include "api/compute/eltwise_binary.h"
#include "api/compute/eltwise_unary/exp.h"
#include "api/compute/matmul.h"

void hand_over() {
    tile_regs_commit();
    cb_reserve_back(16, 1);
    tile_regs_wait();
    pack_tile(0, 16);
    tile_regs_release();
    cb_push_back(16, 1);
}

void kernel_main() {
    compute_kernel_hw_startup(0, 1, 16);
    cb_wait_front(0, 1);
    cb_wait_front(1, 1);

    MATMUL_INIT(0, 1);
    tile_regs_acquire();
    matmul_tiles(0, 1, 0, 0, 0);
    exp_tile_init();
    exp_tile(0);
    hand_over();

    ADD_INIT(0, 1);
    tile_regs_acquire();
    add_tiles(0, 1, 0, 0, 0);
    hand_over();

    cb_pop_front(0, 1);
    cb_pop_front(1, 1);
}
