// Lasts a known number of cycles.
#include <cstdint>

#include "api/dataflow/dataflow_api.h"

void kernel_main() {
    const auto clock = reinterpret_cast<volatile uint32_t*>(RISCV_DEBUG_REG_WALL_CLOCK_L);
    const uint32_t start = *clock;
    const uint32_t cycles = get_common_arg_val<uint32_t>(0);
    while (*clock - start < cycles) {
    }
}
