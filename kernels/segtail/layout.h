// What the kernels of segtail agree on.
//
// A tile is 32 pixels by 32 channels, kept as four faces of 16 by 16. A strip is 16 channels of a run of pixels in one
// image row. Any 16 pixels of a strip are therefore a face, and a tile shifted by a pixel is four plain copies.
// A core's band is its own rows, with a halo row above and below.
#pragma once

#include <cstdint>

constexpr uint32_t kHeight = get_named_compile_time_arg_val("height");
constexpr uint32_t kWidth = get_named_compile_time_arg_val("width");
constexpr uint32_t kBandRows = get_named_compile_time_arg_val("band_rows");  // of the core that has most

#ifdef PHASE_ONE_ONLY
constexpr bool kRunsPhaseTwo = false;
#else
constexpr bool kRunsPhaseTwo = true;
#endif

constexpr uint32_t kShiftedCb = 0;
constexpr uint32_t kWeightsCb = 1;
constexpr uint32_t kBandsCb = 2;
constexpr uint32_t kZerosCb = 3;
constexpr uint32_t kMidReadyCb = 4;
constexpr uint32_t kResultsCb = 16;

constexpr uint32_t kTilePixels = 32;
constexpr uint32_t kColumns = kWidth / kTilePixels;
constexpr uint32_t kPixelBytes = 32;  // in a strip or a face
constexpr uint32_t kFaceBytes = 16 * kPixelBytes;
constexpr uint32_t kTileBytes = 4 * kFaceBytes;

// Channel tiles of the input, of the map between the layers, and of the output.
constexpr uint32_t kInputTiles = 4;
constexpr uint32_t kMidTiles = 2;
constexpr uint32_t kOutputTiles = 1;

// The weights CB holds a tile of ones, then each layer's bias tiles and weight tiles.
constexpr uint32_t kOnesTile = 0;
constexpr uint32_t kFirstLayerTile = 1;
constexpr uint32_t kSecondLayerTile = kFirstLayerTile + (1 + 9 * kInputTiles) * kMidTiles;
constexpr uint32_t kWeightTiles = kSecondLayerTile + (1 + 9 * kMidTiles) * kOutputTiles;

// The shifted tiles of one column go by band row, shift and channel tile. Every core pushes as many as the core with
// most rows, so that pushes divide the CB evenly.
constexpr uint32_t shifted_tiles(uint32_t channel_tiles) { return kBandRows * 3 * channel_tiles; }

// The map between the layers goes by band row and strip. A strip spans the image and a pixel of zeros at each end.
constexpr uint32_t kMidStripBytes = (kWidth + 2) * kPixelBytes;
constexpr uint32_t kMidRowBytes = 2 * kMidTiles * kMidStripBytes;

// Where face `face` of channel tile `tile` lies in a row of strips, from the first of its tile's pixels.
constexpr uint32_t face_in_strips(uint32_t tile, uint32_t face, uint32_t strip_bytes) {
    return (2 * tile + face % 2) * strip_bytes + face / 2 * kFaceBytes;
}
