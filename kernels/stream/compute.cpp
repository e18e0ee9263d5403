#include "api/compute/common.h"
#include "api/compute/compute_kernel_api.h"
#include "api/compute/eltwise_unary/clamp.h"
#include "api/compute/tile_move_copy.h"
#include "stage.h"

constexpr bool kSquares = get_named_compile_time_arg_val("squares");
constexpr uint32_t kHalf = 0x3F000000, kMinusHalf = 0xBF000000;

void kernel_main() {
    compute_kernel_hw_startup(kInputs, kResults);
    copy_init(kInputs);

    for_each_block([](uint32_t, uint32_t count) {
        cb_wait_front(kInputs, kBlock);
        tile_regs_acquire();
        for (uint32_t i = 0; kWorks && i < count; ++i) {
            copy_tile(kInputs, i, i);
            if constexpr (kSquares) {
                clamp_tile_init();
                clamp_tile(i, kMinusHalf, kHalf);
                square_tile_init();
                square_tile(i);
            }
        }
        tile_regs_commit();
        cb_pop_front(kInputs, kBlock);

        cb_reserve_back(kResults, kBlock);
        tile_regs_wait();
        for (uint32_t i = 0; kWorks && i < count; ++i) pack_tile(i, kResults);
        tile_regs_release();
        cb_push_back(kResults, kBlock);
    });
}
