// Multiplies the tiles in CBs 0 and 1 into CB 16.
#include "api/compute/matmul.h"
#include "api/compute/common.h"

// The init has had two names. Overloading picks the one that this tt-metal has.
template <typename Cb>
auto init(Cb left, Cb right, int) -> decltype(matmul_init(left, right)) {
    matmul_init(left, right);
}
template <typename Cb>
void init(Cb left, Cb right, long) {
    mm_init_short(left, right);
}

void kernel_main() {
    compute_kernel_hw_startup(1, 0, 16);
    init(0u, 1u, 0);
    cb_wait_front(0, 1);
    cb_wait_front(1, 1);
    tile_regs_acquire();
    matmul_tiles(0, 1, 0, 0, 0);
    tile_regs_commit();

    cb_reserve_back(16, 1);
    tile_regs_wait();
    pack_tile(0, 16);
    tile_regs_release();
    cb_push_back(16, 1);
    cb_pop_front(0, 1);
    cb_pop_front(1, 1);
}
