#include <cstdint>

#include "api/dataflow/dataflow_api.h"

void kernel_main() {
    const uint32_t start = reg_read(RISCV_DEBUG_REG_WALL_CLOCK_L);
    const uint32_t cycles = get_common_arg_val<uint32_t>(0);
    uint32_t counted = 0;
    while (counted < cycles) counted = reg_read(RISCV_DEBUG_REG_WALL_CLOCK_L) - start;
    *reinterpret_cast<volatile uint32_t*>(get_common_arg_val<uint32_t>(1)) = counted;
}
