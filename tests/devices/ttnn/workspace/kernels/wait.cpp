// Waits for arg 0 cycles. As a compute kernel, only the thread that arg 1 names does.
#ifdef COMPILE_FOR_TRISC
#include "api/compute/common.h"
#endif

void kernel_main() {
#ifdef COMPILE_FOR_TRISC
    if (get_arg_val<uint32_t>(1) != COMPILE_FOR_TRISC) return;
#endif
    const auto clock = reinterpret_cast<volatile uint32_t*>(RISCV_DEBUG_REG_WALL_CLOCK_L);
    for (const uint32_t start = *clock; *clock - start < get_arg_val<uint32_t>(0);) {
    }
}
