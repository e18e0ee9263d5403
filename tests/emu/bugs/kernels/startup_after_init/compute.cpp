#include "api/compute/compute_kernel_api.h"
#include "common/tiles.h"

void kernel_main() {
#if WITH_BUG
    tanh_tile_init();                  // BUG
    compute_kernel_hw_startup(0, 16);  // BUG
#else
    compute_kernel_hw_startup(0, 16);
    tanh_tile_init();
#endif
    copy_init(0);
    for (uint32_t page = 0; page < PAGES; ++page) {
        take(0);
        tanh_tile(0);
        emit(16);
    }
}
