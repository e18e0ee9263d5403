// Tensors back both CBs, so their tiles are already there.
#include "api/dataflow/dataflow_api.h"

void kernel_main() {
    for (uint32_t cb = 0; cb < 2; ++cb) {
        cb_reserve_back(cb, 1);
        cb_push_back(cb, 1);
    }
}
