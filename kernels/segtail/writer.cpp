// Lays the first layer's results out as strips in L1, edge rows also in the neighbours' halos. Once the neighbours have
// done the same it lets the reader start phase two, and writes the second layer's results to DRAM.
#include <cstdint>

#include "api/dataflow/dataflow_api.h"
#include "layout.h"
#include "zeros.h"

// Counts the neighbours whose edge row has arrived.
constexpr uint32_t kHalosArrived = 0;

struct Neighbour {
    bool exists;
    uint32_t x, y;

    uint64_t at(uint32_t address) const { return get_noc_addr(x, y, address); }
};

void write_strips(uint32_t tiles, uint64_t first_pixel) {
    for (uint32_t tile = 0; tile < kMidTiles; ++tile) {
        for (uint32_t face = 0; face < 4; ++face) {
            const uint32_t from = tiles + tile * kTileBytes + face * kFaceBytes;
            noc_async_write(from, first_pixel + face_in_strips(tile, face, kMidStripBytes), kFaceBytes);
        }
    }
}

void exchange_signals(const Neighbour& above, const Neighbour& below) {
    const uint32_t arrived = get_semaphore(kHalosArrived);
    // An increment can overtake a write, so the rows must have landed first.
    noc_async_write_barrier();
    if (above.exists) {
        noc_semaphore_inc(above.at(arrived), 1);
    }
    if (below.exists) {
        noc_semaphore_inc(below.at(arrived), 1);
    }
    volatile tt_l1_ptr uint32_t* count = reinterpret_cast<volatile tt_l1_ptr uint32_t*>(arrived);
    noc_semaphore_wait(count, above.exists + below.exists);
    noc_semaphore_set(count, 0);  // as the next launch expects it
}

void kernel_main() {
    const auto output = TensorAccessor(TensorAccessorArgs<0>(), get_common_arg_val<uint32_t>(0), kTileBytes);
    const uint32_t mid = get_common_arg_val<uint32_t>(1);
    const uint32_t first_row = get_arg_val<uint32_t>(0);
    const uint32_t rows = get_arg_val<uint32_t>(1);
    const Neighbour above{first_row > 0, get_arg_val<uint32_t>(2), get_arg_val<uint32_t>(3)};
    const uint32_t rows_above = get_arg_val<uint32_t>(4);
    const Neighbour below{first_row + rows < kHeight, get_arg_val<uint32_t>(5), get_arg_val<uint32_t>(6)};

    for (uint32_t strip = mid; strip < mid + (rows + 2) * kMidRowBytes; strip += kMidStripBytes) {
        store_zeros(strip, kPixelBytes);
        store_zeros(strip + kMidStripBytes - kPixelBytes, kPixelBytes);
    }

    for (uint32_t column = 0; column < kColumns; ++column) {
        const uint32_t top_halo = mid + (1 + column * kTilePixels) * kPixelBytes;
        for (uint32_t row = 0; row < rows; ++row) {
            cb_wait_front(kResultsCb, kMidTiles);
            const uint32_t tiles = get_read_ptr(kResultsCb);
            write_strips(tiles, get_noc_addr(top_halo + (1 + row) * kMidRowBytes));
            if (row == 0 && above.exists) {
                write_strips(tiles, above.at(top_halo + (1 + rows_above) * kMidRowBytes));
            }
            if (row == rows - 1 && below.exists) {
                write_strips(tiles, below.at(top_halo));
            }
            noc_async_writes_flushed();
            cb_pop_front(kResultsCb, kMidTiles);
        }
    }
    exchange_signals(above, below);

    if constexpr (kRunsPhaseTwo) {
        cb_reserve_back(kMidReadyCb, 1);
        cb_push_back(kMidReadyCb, 1);
        for (uint32_t column = 0; column < kColumns; ++column) {
            for (uint32_t row = first_row; row < first_row + rows; ++row) {
                cb_wait_front(kResultsCb, kOutputTiles);
                noc_async_write(get_read_ptr(kResultsCb), output.get_noc_addr(row * kColumns + column), kTileBytes);
                noc_async_writes_flushed();
                cb_pop_front(kResultsCb, kOutputTiles);
            }
        }
    }
    noc_async_write_barrier();
    noc_async_atomic_barrier();
}
