// Loads the weights, then gives the compute kernel each column's shifted tiles: first of the input, fetched from DRAM
// band by band, then of the map between the layers, which is in L1 already.
#include <cstdint>

#include "api/dataflow/dataflow_api.h"
#include "layout.h"
#include "zeros.h"

// A fetched strip is a column's 32 pixels and a halo pixel each side. The left halo is the last pixel of a face, 32
// bytes past a multiple of 64 in DRAM, so a pixel of padding at each end keeps all four reads congruent.
constexpr uint32_t kStripBytes = (kTilePixels + 4) * kPixelBytes;
constexpr uint32_t kLeftHalo = kPixelBytes;
constexpr uint32_t kBody = kLeftHalo + kPixelBytes;
constexpr uint32_t kRightHalo = kBody + kTilePixels * kPixelBytes;
constexpr uint32_t kRowBytes = 2 * kInputTiles * kStripBytes;

struct Band {
    uint32_t first_row;  // of the core's own
    uint32_t rows;       // halos included

    // Above the image, this wraps to a large number.
    uint32_t image_row(uint32_t row) const { return first_row + row - 1; }
    bool inside_image(uint32_t row) const { return image_row(row) < kHeight; }
};

uint32_t band_buffer(uint32_t column) { return get_write_ptr(kBandsCb) + column % 2 * kBandRows * kRowBytes; }

template <typename Tensor>
void start_fetch(const Tensor& input, const Band& band, uint32_t column) {
    const uint64_t zeros = get_noc_addr(get_write_ptr(kZerosCb));
    for (uint32_t row = 0; row < band.rows; ++row) {
        if (!band.inside_image(row)) {
            continue;
        }
        uint32_t strip = band_buffer(column) + row * kRowBytes;
        for (uint32_t tile = 0; tile < kInputTiles; ++tile) {
            const uint32_t page = (band.image_row(row) * kColumns + column) * kInputTiles + tile;
            for (uint32_t first_face = 0; first_face < 2 * kFaceBytes; first_face += kFaceBytes, strip += kStripBytes) {
                const uint32_t last_pixel = first_face + 3 * kFaceBytes - kPixelBytes;
                const uint64_t body = input.get_noc_addr(page, first_face);
                const uint64_t left = column > 0 ? input.get_noc_addr(page - kInputTiles, last_pixel) : zeros;
                const uint64_t right =
                    column + 1 < kColumns ? input.get_noc_addr(page + kInputTiles, first_face) : zeros;
                noc_async_read(left, strip + kLeftHalo, kPixelBytes);
                noc_async_read(body, strip + kBody, kFaceBytes);
                noc_async_read(body + 2 * kFaceBytes, strip + kBody + kFaceBytes, kFaceBytes);
                noc_async_read(right, strip + kRightHalo, kPixelBytes);
            }
        }
    }
}

// `left_halo` is the pixel before the column, in the band's first strip. The barrier also ends any fetch under way.
template <uint32_t kTiles, uint32_t kBytesPerStrip>
void push_shifted(const Band& band, uint32_t left_halo) {
    const uint64_t zeros = get_noc_addr(get_write_ptr(kZerosCb));
    cb_reserve_back(kShiftedCb, shifted_tiles(kTiles));
    uint32_t to = get_write_ptr(kShiftedCb);
    for (uint32_t row = 0; row < band.rows; ++row) {
        for (uint32_t shift = 0; shift < 3; ++shift) {
            const uint64_t pixels = get_noc_addr(left_halo + row * 2 * kTiles * kBytesPerStrip + shift * kPixelBytes);
            for (uint32_t tile = 0; tile < kTiles; ++tile) {
                for (uint32_t face = 0; face < 4; ++face, to += kFaceBytes) {
                    const uint64_t from = pixels + face_in_strips(tile, face, kBytesPerStrip);
                    noc_async_read(band.inside_image(row) ? from : zeros, to, kFaceBytes);
                }
            }
        }
    }
    noc_async_read_barrier();
    cb_push_back(kShiftedCb, shifted_tiles(kTiles));
}

void kernel_main() {
    constexpr auto input_args = TensorAccessorArgs<0>();
    constexpr auto weight_args = TensorAccessorArgs<input_args.next_compile_time_args_offset()>();
    const auto input = TensorAccessor(input_args, get_common_arg_val<uint32_t>(0), kTileBytes);
    const auto weights = TensorAccessor(weight_args, get_common_arg_val<uint32_t>(1), kTileBytes);
    const uint32_t mid = get_common_arg_val<uint32_t>(2);
    const Band band{get_arg_val<uint32_t>(0), get_arg_val<uint32_t>(1) + 2};

    store_zeros(get_write_ptr(kZerosCb), kFaceBytes);
    cb_reserve_back(kWeightsCb, kWeightTiles);
    for (uint32_t tile = 0; tile < kWeightTiles; ++tile) {
        noc_async_read(weights.get_noc_addr(tile), get_write_ptr(kWeightsCb) + tile * kTileBytes, kTileBytes);
    }
    start_fetch(input, band, 0);
    noc_async_read_barrier();
    cb_push_back(kWeightsCb, kWeightTiles);

    for (uint32_t column = 0; column < kColumns; ++column) {
        if (column + 1 < kColumns) {
            start_fetch(input, band, column + 1);
        }
        push_shifted<kInputTiles, kStripBytes>(band, band_buffer(column) + kLeftHalo);
    }

    if constexpr (kRunsPhaseTwo) {
        cb_wait_front(kMidReadyCb, 1);
        for (uint32_t column = 0; column < kColumns; ++column) {
            push_shifted<kMidTiles, kMidStripBytes>(band, mid + column * kTilePixels * kPixelBytes);
        }
        cb_pop_front(kMidReadyCb, 1);
    }
}
