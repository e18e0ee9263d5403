// One copy after another, of two tiles in turn.
#include "timed.h"

void kernel_main() {
    compute_kernel_hw_startup(kA, kOut);
    copy_init(kA);
    produce(kOut, 1, [] {
        for (uint32_t left = get_arg_val<uint32_t>(0); left > 0; --left) copy_tile(kA, left % 2, 0);
    });
}
