// Copies four tiles, and leaves out the calls whose bits are set in its first arg.
#include "api/compute/common.h"
#include "api/compute/tile_move_copy.h"

enum Call { kAcquire = 1, kCommit = 2, kWait = 4, kRelease = 8 };

void kernel_main() {
    const uint32_t left_out = get_arg_val<uint32_t>(0), index = get_arg_val<uint32_t>(1);
    compute_kernel_hw_startup(0, 1);
    copy_init(0);
    for (uint32_t tile = 0; tile < 4; ++tile) {
        cb_wait_front(0, 1);
        cb_reserve_back(1, 1);
        if (!(left_out & kAcquire)) tile_regs_acquire();
        copy_tile(0, 0, index);
        if (!(left_out & kCommit)) tile_regs_commit();
        if (!(left_out & kWait)) tile_regs_wait();
        pack_tile(index, 1);
        if (!(left_out & kRelease)) tile_regs_release();
        cb_pop_front(0, 1);
        cb_push_back(1, 1);
    }
}
