// What the noc_traits_t of our own types have in common, and those of tensors. Part of api/dataflow/noc.h.
#pragma once

namespace xbench {

struct OffsetArgs {
    uint32_t offset_bytes = 0;
};
struct PageArgs {
    uint32_t page_id = 0;
    uint32_t offset_bytes = 0;
};
struct ShardArgs {
    uint32_t shard_id = 0;
    uint32_t offset_bytes = 0;
};
struct RectangleArgs {
    uint32_t noc_x_start = 0, noc_y_start = 0, noc_x_end = 0, noc_y_end = 0;
    uint32_t offset_bytes = 0;
};

// An end on this core. Traits gives its read_address and write_address.
template <typename Traits>
struct LocalEnd {
    using src_args_type = OffsetArgs;
    using dst_args_type = OffsetArgs;
    using dst_args_mcast_type = RectangleArgs;

    template <Noc::AddressType Type, typename T>
    XBENCH_API static uint32_t src_addr(const T& end, const Noc&, const OffsetArgs& args) {
        static_assert(Type == Noc::AddressType::LOCAL_L1, "a buffer on this core cannot be the source of a read");
        return Traits::read_address(end) + args.offset_bytes;
    }
    template <Noc::AddressType Type, typename T>
    XBENCH_API static uint32_t dst_addr(const T& end, const Noc&, const OffsetArgs& args) {
        static_assert(Type == Noc::AddressType::LOCAL_L1, "a buffer on this core cannot be the destination of a write");
        return Traits::write_address(end) + args.offset_bytes;
    }
    template <Noc::AddressType, typename T>
    XBENCH_API static uint64_t dst_addr_mcast(const T& end, const Noc&, const RectangleArgs& args) {
        return get_noc_multicast_addr(args.noc_x_start, args.noc_y_start, args.noc_x_end, args.noc_y_end,
                                      Traits::write_address(end) + args.offset_bytes);
    }
};

// An end anywhere on the chip. Traits gives its noc_address, which must be on this core if it is the local end.
template <typename Traits, typename Args>
struct RemoteEnd {
    using src_args_type = Args;
    using dst_args_type = Args;

    template <Noc::AddressType Type, typename T>
    XBENCH_API static auto src_addr(const T& end, const Noc& noc, const Args& args) {
        const uint64_t address = Traits::noc_address(end, args, noc.get_noc_id());
        if constexpr (Type == Noc::AddressType::NOC) {
            return address;
        } else {
            ASSERT(noc.is_local_addr(address));
            return static_cast<uint32_t>(address);
        }
    }
    template <Noc::AddressType Type, typename T>
    XBENCH_API static auto dst_addr(const T& end, const Noc& noc, const Args& args) {
        return src_addr<Type>(end, noc, args);
    }
};

struct PagedEnd : RemoteEnd<PagedEnd, PageArgs> {
    template <typename T>
    XBENCH_API static uint64_t noc_address(const T& tensor, const PageArgs& args, uint8_t noc) {
        return tensor.get_noc_addr(args.page_id, args.offset_bytes, noc);
    }
};

}  // namespace xbench

template <typename DSpec>
struct noc_traits_t<TensorAccessor<DSpec>> : xbench::PagedEnd {};
template <typename Accessor>
struct noc_traits_t<PageView<Accessor>> : xbench::PagedEnd {};
template <>
struct noc_traits_t<AbstractTensorAccessorWrapper> : xbench::PagedEnd {};

template <typename Accessor>
struct noc_traits_t<ShardView<Accessor>> : xbench::RemoteEnd<noc_traits_t<ShardView<Accessor>>, xbench::ShardArgs> {
    XBENCH_API static uint64_t noc_address(const ShardView<Accessor>& shards, const xbench::ShardArgs& args,
                                           uint8_t noc) {
        return shards.get_noc_addr(args.shard_id, args.offset_bytes, noc);
    }
};

template <>
struct noc_traits_t<tensor_accessor::Page>
    : xbench::RemoteEnd<noc_traits_t<tensor_accessor::Page>, xbench::OffsetArgs> {
    XBENCH_API static uint64_t noc_address(const tensor_accessor::Page& page, const xbench::OffsetArgs& args, uint8_t) {
        return page.noc_addr() + args.offset_bytes;
    }
};
