// exp(sqrt(a) + b) on the vector unit: in one pass over the tiles, or in three with CBs between them.
#include "api/compute/eltwise_binary_sfpu.h"
#include "api/compute/eltwise_unary/exp.h"
#include "api/compute/eltwise_unary/sqrt.h"
#include "timed.h"

SIZE(fused);

constexpr uint32_t kRoots = 3, kSums = 4, kTiles = 8;

ALWI void root() { sqrt_tile_init(), sqrt_tile(0); }
ALWI void add_b(uint32_t tile) { copy_tile(kB, tile, 1), add_binary_tile_init(), add_binary_tile(0, 1, 0); }
ALWI void exponential() { exp_tile_init(), exp_tile(0); }

ALWI void pass(uint32_t from, uint32_t to, auto work) {
    copy_init(from);
    cb_wait_front(from, kTiles);
    for (uint32_t tile = 0; tile < kTiles; ++tile) produce(to, 1, [&] { copy_tile(from, tile, 0), work(tile); });
    cb_pop_front(from, kTiles);
}

void kernel_main() {
    compute_kernel_hw_startup(kA, kOut);
    repeat(kTiles, [] {
        offer(kA, kTiles);
        if (fused) return pass(kA, kOut, [](uint32_t tile) { root(), add_b(tile), exponential(); });
        pass(kA, kRoots, [](uint32_t) { root(); });
        pass(kRoots, kSums, add_b);
        pass(kSums, kOut, [](uint32_t) { exponential(); });
    });
}
