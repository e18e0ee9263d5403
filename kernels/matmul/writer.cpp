// Brings this core's columns of B, and then writes its block of the output.
#include "sizes.h"
#include "stream.h"

void kernel_main() {
    constexpr auto b_args = TensorAccessorArgs<0>();
    constexpr auto out_args = TensorAccessorArgs<b_args.next_compile_time_args_offset()>();
    constexpr uint32_t out_bytes = get_tile_size(kCbOut);
    const auto b = TensorAccessor(b_args, get_common_arg_val<uint32_t>(0), get_tile_size(kCbB));
    const auto out = TensorAccessor(out_args, get_common_arg_val<uint32_t>(1), out_bytes);
    const uint32_t top = get_absolute_logical_y() * kBlockM, left = get_absolute_logical_x() * kBlockN;

    Stream<kCbB, kBlockK, kBlockN, 2> stream(get_absolute_logical_y() == 0);
    for (uint32_t k = 0; k < kK; k += kBlockK) {
        // Columns past the edge repeat the last one.
        stream.step([&](uint32_t row, uint32_t column) {
            return b.get_noc_addr((k + row) * kN + std::min(left + column, kN - 1));
        });
    }

    for (uint32_t m = top; m < top + kBlockM; m += kSubM) {
        for (uint32_t n = left; n < left + kBlockN; n += kSubN) {
            cb_wait_front(kCbOut, kSubTiles);
            for (uint32_t tile = 0; tile < kSubTiles; ++tile) {
                const uint32_t row = m + tile / kSubN, column = n + tile % kSubN;
                if (row < kM && column < kN) {
                    noc_async_write(get_read_ptr(kCbOut) + tile * out_bytes, out.get_noc_addr(row * kN + column),
                                    out_bytes);
                }
            }
            noc_async_writes_flushed();
            cb_pop_front(kCbOut, kSubTiles);
        }
    }
    noc_async_write_barrier();
    noc_async_atomic_barrier();
}
