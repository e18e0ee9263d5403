// Brings this core's rows of A.
#include "sizes.h"
#include "stream.h"

void kernel_main() {
    const auto a = TensorAccessor(TensorAccessorArgs<0>(), get_common_arg_val<uint32_t>(0), get_tile_size(kCbA));
    const uint32_t top = get_absolute_logical_y() * kBlockM;

    Stream<kCbA, kBlockM, kBlockK, 0> stream(get_absolute_logical_x() == 0);
    for (uint32_t k = 0; k < kK; k += kBlockK) {
        // Rows past the edge repeat the last one.
        stream.step([&](uint32_t row, uint32_t column) {
            return a.get_noc_addr(std::min(top + row, kM - 1) * kK + k + column);
        });
    }
    noc_async_write_barrier();
    noc_async_atomic_barrier();
}
