#include "common/tiles.h"

uint32_t tile_count = 1;

void kernel_main() {
    compute_kernel_hw_startup(0, 16);
    copy_init(0);
    cb_wait_front(1, 1);
#if WITH_BUG
    UNPACK(tile_count = *reinterpret_cast<volatile uint32_t*>(get_local_cb_interface(1).fifo_rd_ptr << 4));  // BUG
#else
    tile_count = read_tile_value(1, 0, 0);
#endif
    for (uint32_t page = 0; page < tile_count; ++page) {
        take(0);
        emit(16);
    }
}
