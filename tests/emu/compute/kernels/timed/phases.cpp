// (A + B) x C from row-major to row-major, in five phases, each over `rows` rows of tiles at a time.
#include "timed.h"

SIZE(m);
SIZE(k);
SIZE(n);
SIZE(rows);

constexpr uint32_t kTiledA = 3, kTiledB = 4, kSum = 5, kProduct = 6, kWide = 4;

ALWI void each_row(uint32_t from, uint32_t to, uint32_t width, auto work) {
    for (uint32_t row = 0; row < rows; ++row) {
        cb_wait_front(from, width);
        cb_reserve_back(to, width);
        work();
        cb_push_back(to, width);
        cb_pop_front(from, width);
    }
}

ALWI void tilize(uint32_t from, uint32_t to) {
    reconfig_data_format_srca(from);
    pack_reconfig_data_format(to);
    fast_tilize_init(from, k, to);
    each_row(from, to, k, [=] { fast_tilize_block(from, k, to); });
    fast_tilize_uninit(from, to, k);
}

ALWI void add() {
    reconfig_data_format(kTiledA, kTiledB);
    pack_reconfig_data_format(kSum);
    add_init(kTiledA, kTiledB);
    for (uint32_t tile = 0; tile < rows * k; ++tile) {
        cb_wait_front(kTiledA, 1);
        cb_wait_front(kTiledB, 1);
        produce(kSum, 1, [] { add_tiles(kTiledA, kTiledB, 0, 0, 0); });
        cb_pop_front(kTiledA, 1);
        cb_pop_front(kTiledB, 1);
    }
}

ALWI void multiply() {
    reconfig_data_format(kC, kSum);
    pack_reconfig_data_format(kProduct);
    matmul_block_init(kSum, kC, false, kWide, 1, k);
    cb_wait_front(kSum, rows * k);
    for (uint32_t row = 0; row < rows; ++row) {
        for (uint32_t column = 0; column < n; column += kWide) {
            produce(kProduct, kWide, [=] {
                for (uint32_t i = 0; i < k; ++i)
                    matmul_block(kSum, kC, row * k + i, i * n + column, 0, false, kWide, 1, k);
            });
        }
    }
    cb_pop_front(kSum, rows * k);
}

ALWI void untilize() {
    reconfig_data_format_srca(kProduct);
    pack_reconfig_data_format(kOut);
    fast_untilize_init<n>(kProduct, kOut);
    each_row(kProduct, kOut, n, [] { fast_untilize_block<n>(kProduct, kOut); });
    fast_untilize_uninit<n>(kOut);
}

void kernel_main() {
    compute_kernel_hw_startup(kA, kTiledA);
    repeat(m * n, [] {
        offer(kA, m * k);
        offer(kB, m * k);
        for (uint32_t done = 0; done < m; done += rows) {
            tilize(kA, kTiledA);
            tilize(kB, kTiledB);
            add();
            multiply();
            untilize();
        }
    });
}
