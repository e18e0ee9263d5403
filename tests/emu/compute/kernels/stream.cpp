// Works on the same tiles again and again, so that its time shows the rates of unpack, math and pack.
#include "api/compute/common.h"
#include "api/compute/matmul.h"

constexpr uint32_t kIn = 0, kOut = 16;

void kernel_main() {
    const uint32_t blocks = get_arg_val<uint32_t>(0);
    const uint32_t depth = get_arg_val<uint32_t>(1);
    const uint32_t side = get_arg_val<uint32_t>(2);
    const uint32_t packs = get_arg_val<uint32_t>(3);
    const bool pushes = get_arg_val<uint32_t>(4);

    compute_kernel_hw_startup<SrcOrder::Reverse>(kIn, kIn, kOut);
    matmul_block_init(kIn, kIn, false, side, side, 1);
    for (uint32_t block = 0; block < blocks; ++block) {
        if (pushes) cb_reserve_back(kOut, 1);
        tile_regs_acquire();
        for (uint32_t k = 0; k < depth; ++k) matmul_block(kIn, kIn, 0, 0, 0, false, side, side, 1);
        tile_regs_commit();
        tile_regs_wait();
        for (uint32_t i = 0; i < packs; ++i) pack_tile<true>(0, kOut, 0);
        tile_regs_release();
        if (pushes) cb_push_back(kOut, 1);
    }
}
