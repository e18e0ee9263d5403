#include "api/compute/tilize.h"
#include "common/tiles.h"

void kernel_main() {
    compute_kernel_hw_startup(0, 16);
    tilize_init(0, 1, 16);
    cb_wait_front(0, 8);
    cb_reserve_back(16, 1);
    tilize_block(0, 1, 16);  // BUG, if a ninth row is used
    cb_push_back(16, 1);
    cb_pop_front(0, 8);
    tilize_uninit(0, 16);
}
