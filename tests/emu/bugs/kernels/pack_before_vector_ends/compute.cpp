#include "api/compute/eltwise_unary/exp.h"
#include "common/tiles.h"

void kernel_main() {
    compute_kernel_hw_startup(0, 16);
    copy_init(0);
    exp_packthread_tile_init();
    for (uint32_t page = 0; page < PAGES; ++page) {
        take(0);
        tile_regs_commit();
        cb_reserve_back(16, 1);
        PACK(TTI_SEMWAIT(p_stall::STALL_TDMA | p_stall::STALL_CFG, semaphore::t6_sem(semaphore::MATH_PACK),
                         p_stall::STALL_ON_ZERO));
        PACK(TT_SETC16(DEST_TARGET_REG_CFG_MATH_Offset_ADDR32, ckernel::packer::get_packer_dest_offset()));
        exp_packthread_tile(0);
#if !WITH_BUG
        PACK(TTI_STALLWAIT(p_stall::STALL_PACK, p_stall::WAIT_SFPU));
#endif
        pack_tile(0, 16);  // BUG
        tile_regs_release();
        cb_push_back(16, 1);
    }
}
