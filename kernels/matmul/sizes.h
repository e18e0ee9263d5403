// What the three kernels agree on. Sizes are in tiles.
#pragma once

#include <cstdint>

constexpr uint32_t kM = get_named_compile_time_arg_val("m_tiles");
constexpr uint32_t kK = get_named_compile_time_arg_val("k_tiles");
constexpr uint32_t kN = get_named_compile_time_arg_val("n_tiles");

// A core's block of the output, and one step along the inner dimension.
constexpr uint32_t kBlockM = get_named_compile_time_arg_val("block_m");
constexpr uint32_t kBlockN = get_named_compile_time_arg_val("block_n");
constexpr uint32_t kBlockK = get_named_compile_time_arg_val("block_k");
constexpr uint32_t kSteps = kK / kBlockK;

// The output CB holds the block one sub-block after another.
constexpr uint32_t kSubM = get_named_compile_time_arg_val("sub_m");
constexpr uint32_t kSubN = get_named_compile_time_arg_val("sub_n");
constexpr uint32_t kSubTiles = kSubM * kSubN;

constexpr uint32_t kCbA = 0, kCbB = 1, kCbOut = 16;
