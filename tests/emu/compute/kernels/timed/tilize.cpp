// Tilizes a shard in place, with CB calls that a reader and a writer answer, or with none.
#include "timed.h"

SIZE(high);
SIZE(wide);
SIZE(handshake);

void kernel_main() {
    compute_kernel_hw_startup(kA, kOut);
    tilize_init(kA, wide, kOut);
    for (uint32_t left = get_arg_val<uint32_t>(0); left > 0; --left) {
        for (uint32_t row = 0; row < high; ++row) {
            if (handshake) {
                cb_wait_front(kA, wide);
                cb_reserve_back(kOut, wide);
                tilize_block(kA, wide, kOut);
                cb_push_back(kOut, wide);
                cb_pop_front(kA, wide);
            } else {
                tilize_block(kA, wide, kOut, row * wide, row * wide);
            }
        }
    }
    tilize_uninit(kA, kOut);
}
