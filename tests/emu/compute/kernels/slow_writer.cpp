// Holds each page for a given number of cycles.
#include "api/dataflow/dataflow_api.h"

void kernel_main() {
    for (uint32_t page = 0; page < get_arg_val<uint32_t>(0); ++page) {
        cb_wait_front(16, 1);
        riscv_wait(get_arg_val<uint32_t>(1));
        cb_pop_front(16, 1);
    }
}
