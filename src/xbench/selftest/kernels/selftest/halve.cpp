#include <cstdint>

#include "api/dataflow/dataflow_api.h"

void kernel_main() {
    const uint32_t start = reg_read(RISCV_DEBUG_REG_WALL_CLOCK_L);
    const auto wait = reinterpret_cast<volatile uint32_t*>(get_common_arg_val<uint32_t>(0));
    const uint32_t cycles = *wait;
    while (reg_read(RISCV_DEBUG_REG_WALL_CLOCK_L) - start < cycles) {
    }
    *wait = cycles / 2;
}
