// Finds the words that ttnn's TensorAccessorArgs writes, among a kernel's compile-time and common args.
#pragma once

#include "xbench/args.h"

namespace tensor_accessor {

constexpr size_t UNKNOWN = static_cast<size_t>(-1);
constexpr size_t MAX_RANK = 8;

// The bits of the first word. Each Runtime bit moves one field from the compile-time args to the common args.
enum class ArgConfig : uint8_t {
    Sharded = 1 << 0,
    IsDram = 1 << 1,
    RuntimeRank = 1 << 2,
    RuntimeNumBanks = 1 << 3,
    RuntimeTensorShape = 1 << 4,
    RuntimeShardShape = 1 << 5,
    RuntimeBankCoords = 1 << 6,
    RuntimePageSize = 1 << 7,
};

}  // namespace tensor_accessor

// Interleaved: flags, page size. Sharded adds: rank, banks, tensor shape, shard shape (both in pages), and the banks'
// coordinates, two to a word.
template <size_t Offset, size_t CommonOffset = tensor_accessor::UNKNOWN>
struct TensorAccessorArgs {
private:
    using Config = tensor_accessor::ArgConfig;
    static constexpr uint32_t kFlags = get_ct_arg<Offset>();
    template <Config Flag>
    static constexpr bool kHas = kFlags & static_cast<uint32_t>(Flag);
    static constexpr uint32_t kRuntimeFields = 0xFC;
    static_assert(kFlags < 256, "TensorAccessorArgs does not point at a tensor's accessor words in compile_args");
    static_assert(!kHas<Config::Sharded> || !(kFlags & kRuntimeFields),
                  "the emulator lacks sharded TensorAccessorArgs whose fields are common args");

    template <size_t Index>
    static constexpr uint32_t sharded_word() {
        if constexpr (kHas<Config::Sharded>) return get_ct_arg<Offset + Index>();
        return 0;
    }

    uint32_t common_offset_ = CommonOffset == tensor_accessor::UNKNOWN ? 0 : CommonOffset;

public:
    static constexpr bool is_sharded = kHas<Config::Sharded>;
    static constexpr bool is_dram = kHas<Config::IsDram>;
    static constexpr bool page_size_is_crta = kHas<Config::RuntimePageSize>;
    static constexpr uint32_t AlignedPageSize = page_size_is_crta ? 0 : get_ct_arg<Offset + !page_size_is_crta>();
    static constexpr uint32_t RankCT = sharded_word<2>();
    // The top bit of the bank count says that neighbouring shards share a bank.
    static constexpr uint32_t NumBanksCT = sharded_word<3>() << 1 >> 1;
    static constexpr bool is_shard_contiguous = sharded_word<3>() >> 31;
    static constexpr uint32_t TensorShapeCTAOffset = Offset + 4;
    static constexpr uint32_t ShardShapeCTAOffset = TensorShapeCTAOffset + RankCT;
    static constexpr uint32_t BankCoordsCTAOffset = ShardShapeCTAOffset + RankCT;

    XBENCH_API constexpr TensorAccessorArgs() = default;
    XBENCH_API constexpr explicit TensorAccessorArgs(uint32_t common_offset) : common_offset_(common_offset) {}

    XBENCH_API constexpr uint32_t get_rank() const { return RankCT; }
    XBENCH_API constexpr uint32_t get_num_banks() const { return NumBanksCT; }
    XBENCH_API constexpr uint32_t get_aligned_page_size() const {
        if constexpr (page_size_is_crta) return get_common_arg_val<uint32_t>(common_offset_);
        return AlignedPageSize;
    }

    XBENCH_API static constexpr uint32_t next_compile_time_args_offset() {
        return is_sharded ? BankCoordsCTAOffset + (NumBanksCT + 1) / 2 : Offset + 2 - page_size_is_crta;
    }
    XBENCH_API static constexpr uint32_t num_compile_time_args() { return next_compile_time_args_offset() - Offset; }
    XBENCH_API constexpr uint32_t crta_offset() const { return common_offset_; }
    XBENCH_API constexpr uint32_t num_common_runtime_args() const { return page_size_is_crta; }
    XBENCH_API constexpr uint32_t next_common_runtime_args_offset() const { return common_offset_ + page_size_is_crta; }
};

// The args of Count tensors that follow one another.
template <uint32_t Count, uint32_t Offset>
XBENCH_API constexpr auto make_tensor_accessor_args_tuple() {
    if constexpr (Count == 0) {
        return std::tuple<>();
    } else {
        using First = TensorAccessorArgs<Offset>;
        return std::tuple_cat(std::tuple<First>(),
                              make_tensor_accessor_args_tuple<Count - 1, First::next_compile_time_args_offset()>());
    }
}
