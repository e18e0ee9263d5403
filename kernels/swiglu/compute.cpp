#include <cstdint>

#include "api/compute/common.h"
#include "api/compute/compute_kernel_api.h"
#include "api/compute/eltwise_binary_sfpu.h"
#include "api/compute/tile_move_copy.h"

#ifdef TRISC_MATH
#include "swiglu.h"
#endif

constexpr uint32_t kGates = 0, kUps = 1, kResults = 16;
constexpr uint32_t kBlock = get_named_compile_time_arg_val("block");
constexpr bool kFused = get_named_compile_time_arg_val("fused");

// The gates are in the first kBlock registers, where the results go, and the ups come after them.
void swiglu_block() {
    if constexpr (kFused) {
        for (uint32_t i = 0; i < kBlock; ++i) {
            MATH(SFPU_BINARY_CALL_NO_TEMPLATE_ARGS(DST_SYNC_MODE, DST_ACCUM_MODE, swiglu_face, i, kBlock + i, i,
                                                   VectorMode::RC));
        }
    } else {
        silu_tile_init();
        for (uint32_t i = 0; i < kBlock; ++i) silu_tile(i);
        mul_binary_tile_init();
        for (uint32_t i = 0; i < kBlock; ++i) mul_binary_tile(i, kBlock + i, i);
    }
}

void kernel_main() {
    const uint32_t blocks = get_arg_val<uint32_t>(0);
    compute_kernel_hw_startup(kGates, kResults);
    copy_init(kGates);
    if constexpr (kFused) {
        MATH(SFPU_BINARY_INIT_FN_NO_ARGS(unused, sfpu::swiglu_init));
    }

    for (uint32_t block = 0; block < blocks; ++block) {
        cb_wait_front(kGates, kBlock);
        cb_wait_front(kUps, kBlock);
        tile_regs_acquire();
        for (uint32_t i = 0; i < kBlock; ++i) {
            copy_tile(kGates, i, i);
            copy_tile(kUps, i, kBlock + i);
        }
        cb_pop_front(kGates, kBlock);
        cb_pop_front(kUps, kBlock);
        swiglu_block();
        tile_regs_commit();

        cb_reserve_back(kResults, kBlock);
        tile_regs_wait();
        for (uint32_t i = 0; i < kBlock; ++i) pack_tile(i, kResults);
        tile_regs_release();
        cb_push_back(kResults, kBlock);
    }
}
