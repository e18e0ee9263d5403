// From tile registers to a CB.
#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

enum class ReluType : uint8_t { NO_RELU, ZERO_RELU, MIN_THRESHOLD_RELU, MAX_THRESHOLD_RELU };

// Thresholds are the bits of a bfloat16.
class ReluConfig {
public:
    static constexpr ReluConfig from_packed(uint32_t word) { return ReluConfig(word); }
    static constexpr ReluConfig none() { return ReluConfig(0); }
    static constexpr ReluConfig zero() { return ReluConfig(1); }
    static constexpr ReluConfig min_threshold(uint32_t threshold) { return ReluConfig(threshold << 16 | 2); }
    static constexpr ReluConfig max_threshold(uint32_t threshold) { return ReluConfig(threshold << 16 | 3); }

    constexpr ReluType get_mode() const { return static_cast<ReluType>(word_ & 3); }
    constexpr uint32_t get_threshold() const { return word_ >> 16; }

private:
    constexpr explicit ReluConfig(uint32_t word) : word_(word) {}

    uint32_t word_;
};

XBENCH_API void pack_init(uint32_t) { xbench::compute::set_pack_layout(xbench::compute::PackLayout::kTiles); }

// In order, tiles go to one page after another from the last push, whatever `page` says.
template <bool kOutOfOrder = false, bool = DST_ACCUM_MODE>
XBENCH_API void pack_tile(uint32_t from, uint32_t cb, uint32_t page = 0) {
    xbench::trap<xbench::compute::Trap::kPack>(from, cb, kOutOfOrder ? page : xbench::compute::kNextPage);
}

template <bool = DST_ACCUM_MODE>
XBENCH_API void pack_block(uint32_t from, uint32_t cb, uint32_t count) {
    for (uint32_t i = 0; i < count; ++i) pack_tile(from + i, cb);
}

XBENCH_API void pack_reconfig_l1_acc(uint32_t enable) { xbench::trap<xbench::compute::Trap::kSetL1Accumulate>(enable); }
XBENCH_API void pack_relu_config(const ReluConfig& config) {
    xbench::trap<xbench::compute::Trap::kSetRelu>(config.get_mode(), config.get_threshold());
}

// The two LLK calls that ordinary kernels make, inside PACK().
XBENCH_API void llk_pack_reconfig_l1_acc(uint32_t enable) { pack_reconfig_l1_acc(enable); }
XBENCH_API void llk_pack_relu_config(const ReluConfig& config) { pack_relu_config(config); }

// Older names.
XBENCH_API void llk_pack_relu_config(ReluType type) { pack_relu_config(ReluConfig::from_packed(uint32_t(type))); }
XBENCH_API void pack_tile_block(uint32_t from, uint32_t cb, uint32_t count) { pack_block(from, cb, count); }
XBENCH_API void matmul_pack_tile(uint32_t from, uint32_t cb, uint32_t count) { pack_block(from, cb, count); }

}  // namespace ckernel
