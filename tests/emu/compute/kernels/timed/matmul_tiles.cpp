// One product after another, into the same tile register.
#include "timed.h"

void kernel_main() {
    compute_kernel_hw_startup<SrcOrder::Reverse>(kA, kB, kOut);
    matmul_init(kA, kB);
    produce(kOut, 1, [] {
        for (uint32_t left = get_arg_val<uint32_t>(0); left > 0; --left) matmul_tiles(kA, kB, 0, 0, 0);
    });
}
