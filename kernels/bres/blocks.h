// What all kernels of bres agree on. Block n of a tensor is its kBlockTiles tiles from n * kBlockTiles on.
#pragma once

#include <cstdint>

constexpr uint32_t kBlockTiles = get_named_compile_time_arg_val("block_tiles");

constexpr uint32_t kWeightCb = 0;
constexpr uint32_t kInputCb = 1;
constexpr uint32_t kOutputCb = 16;
