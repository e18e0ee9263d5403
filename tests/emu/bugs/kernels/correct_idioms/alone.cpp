#include "common/io.h"

#include "api/dataflow/circular_buffer.h"
#include "api/dataflow/noc.h"

void kernel_main() {
#if STYLE == 2  // Zeros are awaited with the read barrier, since that is how they come.
    Noc noc;
    CircularBuffer stage(0);
    for (uint32_t page = 0; page < PAGES; ++page) {
        noc.async_write_zeros(stage, PAGE_BYTES);
        noc.async_read_barrier();
        if (words(get_write_ptr(0))[page] == 0) {
            fetch(page, get_write_ptr(0));
        }
        store(get_write_ptr(0), page);
    }
#elif STYLE == 3  // Writes are awaited only by their transaction id, also at the end.
    for (uint32_t page = 0; page < PAGES; ++page) {
        fetch(page, get_write_ptr(0));
        noc_async_write_one_packet_with_trid(get_write_ptr(0), page_of(kDst, page), PAGE_BYTES, 1 + page % 2);
        noc_async_write_barrier_with_trid(1 + page % 2);
    }
    noc_async_write_set_trid(0);
#else             // A pointer to a list of args is taken where the list is empty, and never used.
    const auto* list = reinterpret_cast<const uint32_t*>(get_arg_addr(6));
    for (uint32_t i = 0; i < x_of(0) - my_x[noc_index]; ++i) {
        riscv_wait(list[i]);
    }
    for (uint32_t page = 0; page < PAGES; ++page) {
        fetch(page, get_write_ptr(0));
        store(get_write_ptr(0), page);
    }
#endif
}
