#include "api/dataflow/dataflow_api.h"

void kernel_main() {
    const uint32_t turns = get_common_arg_val<uint32_t>(0), divisor = get_common_arg_val<uint32_t>(1);
    auto* words = reinterpret_cast<volatile uint32_t*>(get_write_ptr(0));
    for (uint32_t i = 0; i < 64; ++i) words[i] = i;
    uint32_t mixed = 1;
    for (uint32_t turn = 0; turn < turns; ++turn) {
        mixed = mixed * 1103515245 + words[turn % 64];
        if (mixed & 16) mixed /= divisor;
        words[mixed % 64] = mixed;
    }
}
