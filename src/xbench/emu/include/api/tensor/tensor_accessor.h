// The NoC address of each page of an interleaved or sharded tensor.
#pragma once

#include "api/tensor/page.h"
#include "xbench/distribution.h"
#include "xbench/interleaved.h"

namespace tensor_accessor {
template <uint32_t, uint32_t>
struct TensorBindingToken;
struct NullTensorBindingToken;
}  // namespace tensor_accessor

// A generated binding gives the byte at which the address stands among the common args. The accessor's own follow it.
#define XBENCH_BOUND_ACCESSOR                                                  \
    template <uint32_t Args, uint32_t Byte>                                    \
    XBENCH_API TensorAccessor(tensor_accessor::TensorBindingToken<Args, Byte>) \
        : TensorAccessor(TensorAccessorArgs<Args, Byte / 4 + 1>(), get_common_arg_val<uint32_t>(Byte / 4)) {}

// A sharded tensor. The specialisation below is the interleaved one.
template <typename Distribution>
struct TensorAccessor {
    using DSpec = Distribution;
    using PageMapping = typename DSpec::PageMapping;
    static constexpr bool is_dram = DSpec::is_dram;
    XBENCH_BOUND_ACCESSOR

    template <size_t Offset, size_t CommonOffset>
    XBENCH_API TensorAccessor(const TensorAccessorArgs<Offset, CommonOffset>&, size_t address,
                              uint32_t page_bytes = TensorAccessorArgs<Offset, CommonOffset>::AlignedPageSize)
        : address_(address), page_bytes_(page_bytes) {}

    XBENCH_API constexpr const DSpec& dspec() const { return kDistribution; }
    XBENCH_API uint32_t get_aligned_page_size() const { return page_bytes_; }
    XBENCH_API uint32_t get_bank_base_address() const { return address_; }

    XBENCH_API PageMapping get_bank_and_offset(uint32_t page_id) const {
        ASSERT(page_id < dspec().tensor_volume());
        return DSpec::place(DSpec::coordinates(page_id));
    }
    template <typename Coordinates>
        requires requires(Coordinates page) { page[0]; }
    XBENCH_API PageMapping get_bank_and_offset(const Coordinates& page) const {
        return DSpec::place(page);
    }

    // `page` is a number, or an array of coordinates.
    template <typename Page>
    XBENCH_API uint64_t get_noc_addr(const Page& page, uint32_t offset = 0, uint8_t noc = noc_index) const {
        return address_of(get_bank_and_offset(page), offset, noc);
    }

    XBENCH_API uint64_t get_shard_noc_addr(uint32_t shard, uint32_t offset = 0, uint8_t noc = noc_index) const {
        return address_of(DSpec::place(shard, 0), offset, noc);
    }
    template <typename Coordinates>
        requires requires(Coordinates shard) { shard[0]; }
    XBENCH_API uint64_t get_shard_noc_addr(const Coordinates& shard, uint32_t offset = 0,
                                           uint8_t noc = noc_index) const {
        uint32_t id = 0;
        for (uint32_t axis = 0; axis < DSpec::rank(); ++axis) id += shard[axis] * DSpec::shard_grid_strides()[axis];
        return get_shard_noc_addr(id, offset, noc);
    }

    XBENCH_API bool is_local_bank(uint32_t x, uint32_t y, uint8_t noc = noc_index) const {
        return xbench::is_this_core(x, y, noc);
    }
    XBENCH_API bool is_local_addr(uint64_t address, uint8_t noc = noc_index) const {
        return xbench::is_on_this_core(address, noc);
    }
    XBENCH_API bool is_local_page(uint32_t page, uint8_t noc = noc_index) const {
        return is_local_addr(get_noc_addr(page, 0, noc), noc);
    }
    XBENCH_API bool is_local_shard(uint32_t shard, uint8_t noc = noc_index) const {
        return is_local_addr(get_shard_noc_addr(shard, 0, noc), noc);
    }

    // An `end` of 0 means all the rest.
    XBENCH_API auto pages(uint32_t first = 0, uint32_t end = 0, uint8_t noc = noc_index) const {
        return xbench::PageRange(xbench::TensorPages<TensorAccessor>{this, noc}, first,
                                 end ? end : DSpec::tensor_volume());
    }
    XBENCH_API auto shard_pages(uint32_t shard, uint32_t first = 0, uint32_t end = 0, uint8_t noc = noc_index) const {
        return xbench::PageRange(xbench::ShardPages<TensorAccessor>{this, shard, noc}, first,
                                 end ? end : DSpec::shard_volume());
    }

private:
    XBENCH_API uint64_t address_of(PageMapping page, uint32_t offset, uint8_t noc) const {
        const uint32_t xy = DSpec::packed_xy_coords()[page.bank_id];
        const uint32_t address =
            xbench::address_in_tensor(address_ + page.bank_page_offset * page_bytes_ + offset, address_);
        return is_dram ? get_noc_addr_from_bank_id<true>(xy >> 8, address, noc)
                       : NOC_XY_ADDR(xy >> 8, xy & 0xFF, address);
    }

    static constexpr DSpec kDistribution{};
    uint32_t address_, page_bytes_;
};

template <bool Dram>
struct TensorAccessor<xbench::Interleaved<Dram>> : InterleavedAddrGen<Dram> {
    using DSpec = xbench::Interleaved<Dram>;
    XBENCH_BOUND_ACCESSOR
    XBENCH_API explicit TensorAccessor(const tensor_accessor::NullTensorBindingToken&) : InterleavedAddrGen<Dram>{} {}

    template <size_t Offset, size_t CommonOffset>
    XBENCH_API TensorAccessor(const TensorAccessorArgs<Offset, CommonOffset>& args, size_t address)
        : TensorAccessor(args, address, args.get_aligned_page_size()) {}
    template <size_t Offset, size_t CommonOffset>
    XBENCH_API TensorAccessor(const TensorAccessorArgs<Offset, CommonOffset>&, size_t address, uint32_t page_bytes)
        : InterleavedAddrGen<Dram>{address, page_bytes} {}

    // As in tt-metal, a size given to the constructor comes back as it is, though pages are still an aligned size
    // apart.
    XBENCH_API uint32_t get_aligned_page_size() const { return this->page_size; }
    XBENCH_API uint32_t get_bank_base_address() const { return this->bank_base_address; }

    XBENCH_API auto pages(uint32_t first, uint32_t end, uint8_t noc = noc_index) const {
        return xbench::PageRange(xbench::TensorPages<TensorAccessor>{this, noc}, first, end);
    }
};

template <size_t Offset, size_t CommonOffset, typename... Rest>
TensorAccessor(const TensorAccessorArgs<Offset, CommonOffset>&, size_t, Rest...)
    -> TensorAccessor<xbench::Distribution<TensorAccessorArgs<Offset, CommonOffset>>>;

template <uint32_t Args, uint32_t Byte>
TensorAccessor(tensor_accessor::TensorBindingToken<Args, Byte>)
    -> TensorAccessor<xbench::Distribution<TensorAccessorArgs<Args, Byte / 4 + 1>>>;
TensorAccessor(const tensor_accessor::NullTensorBindingToken&) -> TensorAccessor<xbench::Interleaved<false>>;

template <typename Tokens>
XBENCH_API auto make_tensor_accessors(const Tokens& tokens) {
    return std::apply([](const auto&... each) { return std::make_tuple(TensorAccessor(each)...); }, tokens);
}

// One accessor for each of `args`. Their addresses are the runtime args from `first_address_arg` on.
template <typename... Args>
XBENCH_API auto make_tensor_accessor_tuple(const std::tuple<Args...>& args, uint32_t first_address_arg) {
    return [&]<size_t... Index>(std::index_sequence<Index...>) __attribute__((always_inline)) {
        return std::make_tuple(
            TensorAccessor(std::get<Index>(args), get_arg_val<uint32_t>(first_address_arg + Index))...);
    }(std::index_sequence_for<Args...>());
}

// Any accessor behind one type, so that a kernel can choose among tensors at run time.
class AbstractTensorAccessorWrapper {
public:
    AbstractTensorAccessorWrapper() = default;
    template <typename DSpec>
    XBENCH_API AbstractTensorAccessorWrapper(const TensorAccessor<DSpec>& tensor)
        : tensor_(&tensor), address_of_([](const void* erased, uint32_t page, uint32_t offset, uint8_t noc) {
              return static_cast<const TensorAccessor<DSpec>*>(erased)->get_noc_addr(page, offset, noc);
          }) {}

    XBENCH_API uint64_t get_noc_addr(uint32_t page, uint32_t offset = 0, uint8_t noc = noc_index) const {
        return address_of_(tensor_, page, offset, noc);
    }

private:
    const void* tensor_ = nullptr;
    uint64_t (*address_of_)(const void*, uint32_t, uint32_t, uint8_t) = nullptr;
};

template <typename... Accessors>
XBENCH_API auto make_abstract_tensor_accessor_wrappers(const std::tuple<Accessors...>& tensors) {
    using Wrappers = std::array<AbstractTensorAccessorWrapper, sizeof...(Accessors)>;
    return std::apply([](const auto&... tensor) { return Wrappers{tensor...}; }, tensors);
}

// A tensor addressed by page, and by shard, as one end of a Noc transfer.
template <typename Accessor>
struct PageView {
    const Accessor& accessor;
    XBENCH_API explicit PageView(const Accessor& tensor) : accessor(tensor) {}
    XBENCH_API uint64_t get_noc_addr(uint32_t page, uint32_t offset, uint8_t noc) const {
        return accessor.get_noc_addr(page, offset, noc);
    }
};

template <typename Accessor>
struct ShardView {
    const Accessor& accessor;
    XBENCH_API explicit ShardView(const Accessor& tensor) : accessor(tensor) {}
    XBENCH_API bool is_local_shard(uint32_t shard, uint8_t noc) const { return accessor.is_local_shard(shard, noc); }
    XBENCH_API uint64_t get_noc_addr(uint32_t shard, uint32_t offset, uint8_t noc) const {
        return accessor.get_shard_noc_addr(shard, offset, noc);
    }
};
