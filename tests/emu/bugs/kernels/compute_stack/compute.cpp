#include "common/tiles.h"

constexpr uint32_t kEntries = WITH_BUG ? 1152 : 16;

__attribute__((noinline)) uint32_t register_of(uint32_t page) {  // BUG
    volatile uint32_t table[kEntries];                           // BUG
    for (uint32_t i = 0; i < kEntries; ++i) {                    // BUG
        table[i] = 0;                                            // BUG
    }
    return table[page];
}

void kernel_main() {
    compute_kernel_hw_startup(0, 16);
    copy_init(0);
    for (uint32_t page = 0; page < PAGES; ++page) {
        take(0);
        emit(16, register_of(page));
    }
}
