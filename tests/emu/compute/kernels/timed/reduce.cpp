// Sums a block of tiles along its rows, its columns or both, in the order that kernel_lib does.
#include "timed.h"

SIZE(high);
SIZE(wide);
SIZE(along);

constexpr auto kAlong = static_cast<ReduceDim>(along);
constexpr bool kRows = kAlong == ReduceDim::REDUCE_ROW, kColumns = kAlong == ReduceDim::REDUCE_COL;
constexpr uint32_t kOutputs = kRows ? high : kColumns ? wide : 1;

ALWI void sum(uint32_t rows, uint32_t columns) {
    cb_wait_front(kA, rows * columns);
    tile_regs_acquire();
    for (uint32_t i = 0; i < rows * columns; ++i)
        reduce_tile<PoolType::SUM, kAlong>(kA, kB, i, 0, kColumns ? i % columns : 0);
    tile_regs_commit();
    tile_regs_wait();
    for (uint32_t i = 0; i < (kColumns ? columns : 1); ++i) {
        cb_reserve_back(kOut, 1);
        pack_tile(i, kOut);
        cb_push_back(kOut, 1);
    }
    tile_regs_release();
    cb_pop_front(kA, rows * columns);
}

void kernel_main() {
    compute_kernel_hw_startup(kA, kB, kOut);
    repeat(kOutputs, [] {
        offer(kA, high * wide);
        reconfig_data_format(kA, kB);
        pack_reconfig_data_format(kOut);
        reduce_init<PoolType::SUM, kAlong>(kA, kB, kOut);
        for (uint32_t part = 0; part < (kRows ? high : 1); ++part) sum(kRows ? 1 : high, wide);
        reduce_uninit();
    });
}
