// Ends of Noc transfers that are given by coordinates, by bank or by a whole NoC address.
#pragma once

#include "api/dataflow/noc.h"

struct UnicastEndpoint {
    XBENCH_API uint64_t get_noc_unicast_addr(uint32_t x, uint32_t y, uint32_t address, uint8_t noc) const {
        return get_noc_addr(x, y, address, noc);
    }
};

struct MulticastEndpoint {
    XBENCH_API uint64_t get_noc_multicast_addr(uint32_t x_start, uint32_t y_start, uint32_t x_end, uint32_t y_end,
                                               uint32_t address, uint8_t noc) const {
        return ::get_noc_multicast_addr(x_start, y_start, x_end, y_end, address, noc);
    }
};

struct PrecomposedUnicastEndpoint {};

enum class AllocatorBankType { L1, DRAM };

template <AllocatorBankType Type>
struct AllocatorBank {
    XBENCH_API uint64_t get_noc_addr_from_bank_id(uint32_t bank, uint32_t address, uint8_t noc) const {
        return ::get_noc_addr_from_bank_id<Type == AllocatorBankType::DRAM>(bank, address, noc);
    }
};

namespace xbench {

struct CoreArgs {
    uint32_t noc_x = 0, noc_y = 0, addr = 0;
};
struct BankArgs {
    uint32_t bank_id = 0, addr = 0;
};
struct AddressArgs {
    uint64_t noc_addr = 0;
};

}  // namespace xbench

// As the local end its coordinates are ignored, and kernels leave them out.
template <>
struct noc_traits_t<UnicastEndpoint> {
    using src_args_type = xbench::CoreArgs;
    using dst_args_type = xbench::CoreArgs;

    template <Noc::AddressType Type>
    XBENCH_API static auto src_addr(const UnicastEndpoint&, const Noc&, const xbench::CoreArgs& args) {
        if constexpr (Type == Noc::AddressType::NOC) {
            return get_noc_addr(args.noc_x, args.noc_y, args.addr);
        } else {
            return args.addr;
        }
    }
    template <Noc::AddressType Type>
    XBENCH_API static auto dst_addr(const UnicastEndpoint& end, const Noc& noc, const xbench::CoreArgs& args) {
        return src_addr<Type>(end, noc, args);
    }
};

template <>
struct noc_traits_t<MulticastEndpoint> {
    struct dst_args_mcast_type {
        uint32_t noc_x_start = 0, noc_y_start = 0, noc_x_end = 0, noc_y_end = 0, addr = 0;
    };

    template <Noc::AddressType>
    XBENCH_API static uint64_t dst_addr_mcast(const MulticastEndpoint&, const Noc&, const dst_args_mcast_type& args) {
        return get_noc_multicast_addr(args.noc_x_start, args.noc_y_start, args.noc_x_end, args.noc_y_end, args.addr);
    }
};

template <>
struct noc_traits_t<PrecomposedUnicastEndpoint>
    : xbench::RemoteEnd<noc_traits_t<PrecomposedUnicastEndpoint>, xbench::AddressArgs> {
    XBENCH_API static uint64_t noc_address(PrecomposedUnicastEndpoint, const xbench::AddressArgs& args, uint8_t) {
        return args.noc_addr;
    }
};

template <AllocatorBankType Type>
struct noc_traits_t<AllocatorBank<Type>> : xbench::RemoteEnd<noc_traits_t<AllocatorBank<Type>>, xbench::BankArgs> {
    XBENCH_API static uint64_t noc_address(AllocatorBank<Type> banks, const xbench::BankArgs& args, uint8_t noc) {
        return banks.get_noc_addr_from_bank_id(args.bank_id, args.addr, noc);
    }
};
