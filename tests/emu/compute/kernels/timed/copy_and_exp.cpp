// A copy and a long vector function in turn, so that the unpacker has time to spare.
#include "api/compute/eltwise_unary/exp.h"
#include "timed.h"

void kernel_main() {
    compute_kernel_hw_startup(kA, kOut);
    copy_init(kA);
    exp_tile_init();
    produce(kOut, 1, [] {
        for (uint32_t left = get_arg_val<uint32_t>(0); left > 0; --left) copy_tile(kA, 0, 0), exp_tile(0);
    });
}
