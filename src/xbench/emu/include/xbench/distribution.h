// How a tensor's pages are spread over banks, worked out at compile time from its TensorAccessorArgs.
#pragma once

#include "api/tensor/tensor_accessor_args.h"
#include "xbench/debug.h"

namespace xbench {

// One type for all interleaved tensors in a memory, so that kernels can keep their accessors in an array.
template <bool Dram>
struct Interleaved {
    static constexpr bool is_interleaved = true;
    static constexpr bool is_dram = Dram;
    static constexpr bool tensor_shape_static = false, shard_shape_static = false;
};

template <typename Args>
class Sharded {
    static constexpr uint32_t kRank = Args::RankCT;

public:
    using Shape = std::array<uint32_t, kRank>;
    static constexpr bool is_interleaved = false;
    static constexpr bool is_dram = Args::is_dram;
    static constexpr bool is_static = true, tensor_shape_static = true, shard_shape_static = true;
    static constexpr uint32_t rank_ct = kRank;
    static constexpr uint32_t num_banks_ct = Args::NumBanksCT;

private:
    static constexpr Shape shape_at(uint32_t offset) {
        Shape shape{};
        std::copy_n(kernel_compile_time_args.begin() + offset, kRank, shape.begin());
        return shape;
    }
    static constexpr Shape strides_of(const Shape& shape) {
        Shape strides{};
        for (uint32_t axis = kRank, stride = 1; axis-- > 0; stride *= shape[axis]) strides[axis] = stride;
        return strides;
    }

    static constexpr Shape kTensor = shape_at(Args::TensorShapeCTAOffset);
    static constexpr Shape kShard = shape_at(Args::ShardShapeCTAOffset);
    static constexpr Shape kGrid = [] {
        Shape grid{};
        for (uint32_t axis = 0; axis < kRank; ++axis) grid[axis] = (kTensor[axis] + kShard[axis] - 1) / kShard[axis];
        return grid;
    }();
    static constexpr Shape kTensorStrides = strides_of(kTensor);
    static constexpr Shape kShardStrides = strides_of(kShard);
    static constexpr Shape kGridStrides = strides_of(kGrid);
    static constexpr std::array<uint16_t, num_banks_ct> kBanks = [] {
        std::array<uint16_t, num_banks_ct> banks{};
        for (uint32_t bank = 0; bank < num_banks_ct; ++bank) {
            banks[bank] = kernel_compile_time_args[Args::BankCoordsCTAOffset + bank / 2] >> bank % 2 * 16;
        }
        return banks;
    }();

public:
    XBENCH_API static constexpr uint32_t rank() { return kRank; }
    XBENCH_API static constexpr uint32_t num_banks() { return num_banks_ct; }
    XBENCH_API static constexpr const Shape& tensor_shape() { return kTensor; }
    XBENCH_API static constexpr const Shape& shard_shape() { return kShard; }
    XBENCH_API static constexpr const Shape& shard_grid() { return kGrid; }
    XBENCH_API static constexpr const Shape& tensor_strides() { return kTensorStrides; }
    XBENCH_API static constexpr const Shape& shard_strides() { return kShardStrides; }
    XBENCH_API static constexpr const Shape& shard_grid_strides() { return kGridStrides; }
    XBENCH_API static constexpr size_t tensor_volume() { return kTensor[0] * kTensorStrides[0]; }
    XBENCH_API static constexpr size_t shard_volume() { return kShard[0] * kShardStrides[0]; }
    XBENCH_API static constexpr size_t num_shards() { return kGrid[0] * kGridStrides[0]; }
    // x in the high byte and y in the low one. A DRAM bank's number stands in for x.
    XBENCH_API static constexpr const auto& packed_xy_coords() { return kBanks; }

    struct PageMapping {
        size_t bank_id;
        size_t bank_page_offset;
    };

    XBENCH_API static PageMapping place(uint32_t shard, uint32_t page_in_shard) {
        constexpr bool together = Args::is_shard_contiguous;
        constexpr uint32_t period = together ? num_shards() / num_banks() : num_banks();
        const uint32_t bank = together ? shard / period : shard % period;
        const uint32_t turn = together ? shard % period : shard / period;
        return {bank, turn * shard_volume() + page_in_shard};
    }

    template <typename Coordinates>
    XBENCH_API static PageMapping place(const Coordinates& page) {
        uint32_t shard = 0, page_in_shard = 0;
#pragma unroll
        for (uint32_t axis = 0; axis < kRank; ++axis) {
            shard += page[axis] / kShard[axis] * kGridStrides[axis];
            page_in_shard += page[axis] % kShard[axis] * kShardStrides[axis];
        }
        return place(shard, page_in_shard);
    }

    XBENCH_API static Shape coordinates(uint32_t page) {
        Shape found;
#pragma unroll
        for (uint32_t axis = 0; axis < kRank; ++axis) found[axis] = page / kTensorStrides[axis] % kTensor[axis];
        return found;
    }

    // The page's number in the tensor, or tensor_volume() for the padding of a shard at the tensor's edge.
    XBENCH_API static uint32_t page_at(uint32_t shard, uint32_t page_in_shard) {
        uint32_t page = 0;
#pragma unroll
        for (uint32_t axis = 0; axis < kRank; ++axis) {
            const uint32_t position = shard / kGridStrides[axis] % kGrid[axis] * kShard[axis] +
                                      page_in_shard / kShardStrides[axis] % kShard[axis];
            if (position >= kTensor[axis]) return tensor_volume();
            page += position * kTensorStrides[axis];
        }
        return page;
    }
};

template <typename Args>
using Distribution = std::conditional_t<Args::is_sharded, Sharded<Args>, Interleaved<Args::is_dram>>;

}  // namespace xbench
