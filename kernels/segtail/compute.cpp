// Each 3x3 convolution is a sum of matmuls: ones times the bias tile, then a shifted tile times a weight tile for every
// tap and input channel tile.
#include <cstdint>

#include "api/compute/common.h"
#include "api/compute/matmul.h"
#include "layout.h"

template <uint32_t kIn, uint32_t kOut>
void convolve(uint32_t rows, uint32_t bias_tile) {
    matmul_block_init(kShiftedCb, kWeightsCb, false, kOut, 1, 1);
    for (uint32_t column = 0; column < kColumns; ++column) {
        cb_wait_front(kShiftedCb, shifted_tiles(kIn));
        for (uint32_t row = 0; row < rows; ++row) {
            tile_regs_acquire();
            matmul_block(kWeightsCb, kWeightsCb, kOnesTile, bias_tile, 0, false, kOut, 1, 1);
            // The nine taps of a row are the shifted tiles of three band rows, which lie in the weights' order.
            for (uint32_t term = 0; term < 9 * kIn; ++term) {
                const uint32_t weight_tile = bias_tile + (1 + term) * kOut;
                matmul_block(kShiftedCb, kWeightsCb, row * 3 * kIn + term, weight_tile, 0, false, kOut, 1, 1);
            }
            tile_regs_commit();

            cb_reserve_back(kResultsCb, kOut);
            tile_regs_wait();
            for (uint32_t tile = 0; tile < kOut; ++tile) {
                pack_tile(tile, kResultsCb);
            }
            tile_regs_release();
            cb_push_back(kResultsCb, kOut);
        }
        cb_pop_front(kShiftedCb, shifted_tiles(kIn));
    }
}

void kernel_main() {
    const uint32_t rows = get_arg_val<uint32_t>(0);

    compute_kernel_hw_startup<SrcOrder::Reverse>(kShiftedCb, kWeightsCb, kResultsCb);
    cb_wait_front(kWeightsCb, kWeightTiles);

    pack_relu_config(ReluConfig::zero());
    convolve<kInputTiles, kMidTiles>(rows, kFirstLayerTile);
    pack_relu_config(ReluConfig::none());
    if constexpr (kRunsPhaseTwo) {
        convolve<kMidTiles, kOutputTiles>(rows, kSecondLayerTile);
    }
    cb_pop_front(kWeightsCb, kWeightTiles);
}
