#include "common/io.h"
#include "thread_bugs/variants.h"

void kernel_main() {
    cb_reserve_back(kControl, 1);
    words(get_write_ptr(kControl))[0] = PAGES;
    words(get_write_ptr(kControl))[1] = 0;
    cb_push_back(kControl, 1);
    for (uint32_t page = 0; page < PAGES; ++page) {
        cb_reserve_back(kIn, 1);
        fetch(page, get_write_ptr(kIn));
        cb_push_back(kIn, 1);
        riscv_wait(get_arg_val<uint32_t>(2) / 8);
    }
}
