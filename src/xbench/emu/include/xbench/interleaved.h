// The address generators for interleaved buffers that came before TensorAccessor.
#pragma once

#include "xbench/noc_addresses.h"

template <typename T>
constexpr bool has_get_aligned_page_size_v = requires(T pages) { pages.get_aligned_page_size(); };
template <typename T>
constexpr bool has_page_size_v = requires(T pages) { pages.page_size; };

namespace interleaved_addr_gen {

template <bool Dram>
XBENCH_API constexpr uint32_t get_allocator_alignment() {
    return Dram ? DRAM_ALIGNMENT : L1_ALIGNMENT;
}

// How many pages come before this one in its bank.
template <bool Dram>
XBENCH_API uint32_t get_bank_offset_index(uint32_t page) {
    return page / (Dram ? NUM_DRAM_BANKS : NUM_L1_BANKS);
}

template <bool Dram>
XBENCH_API uint32_t get_bank_index(uint32_t page, uint32_t) {
    return page % (Dram ? NUM_DRAM_BANKS : NUM_L1_BANKS);
}

template <bool Dram>
XBENCH_API uint32_t get_noc_xy(uint32_t bank, uint8_t noc = noc_index) {
    return Dram ? dram_bank_to_noc_xy[noc][bank] : l1_bank_to_noc_xy[noc][bank];
}

template <bool Dram>
XBENCH_API uint32_t get_bank_offset(uint32_t bank) {
    return Dram ? bank_to_dram_offset[bank] : bank_to_l1_offset[bank];
}

}  // namespace interleaved_addr_gen

namespace xbench {

template <bool Dram>
constexpr uint32_t kPageAlignment = interleaved_addr_gen::get_allocator_alignment<Dram>();

template <bool Dram>
XBENCH_API uint64_t interleaved_address(uint32_t page, uint32_t stride, uint32_t base, uint32_t offset, uint8_t noc) {
    const uint32_t earlier = interleaved_addr_gen::get_bank_offset_index<Dram>(page);
    const uint32_t bank = interleaved_addr_gen::get_bank_index<Dram>(page, earlier);
    return get_noc_addr_from_bank_id<Dram>(bank, address_in_tensor(base + earlier * stride + offset, base), noc);
}

template <typename T>
concept AddressGenerator = requires(const T& pages) { pages.get_noc_addr(uint32_t{}, uint32_t{}, uint8_t{}); };

template <AddressGenerator T>
XBENCH_API uint32_t page_bytes(const T& pages) {
    if constexpr (has_get_aligned_page_size_v<T>) {
        return pages.get_aligned_page_size();
    } else if constexpr (has_page_size_v<T>) {
        return pages.page_size;
    } else {
        return 1u << pages.log_base_2_of_page_size;
    }
}

}  // namespace xbench

template <bool Dram>
struct InterleavedAddrGen {
    static constexpr bool is_dram = Dram;
    uint32_t bank_base_address;
    const uint32_t page_size;
    const uint32_t aligned_page_size = align_power_of_2(page_size, xbench::kPageAlignment<Dram>);

    XBENCH_API uint64_t get_noc_addr(uint32_t page, uint32_t offset = 0, uint8_t noc = noc_index) const {
        return xbench::interleaved_address<Dram>(page, aligned_page_size, bank_base_address, offset, noc);
    }
};

namespace xbench {

// The flag only makes two types of it, since kernels overload on them.
template <bool Dram, bool>
struct PowerOfTwoPages {
    static constexpr bool is_dram = Dram;
    uint32_t bank_base_address;
    const uint32_t log_base_2_of_page_size;

    XBENCH_API uint64_t get_noc_addr(uint32_t page, uint32_t offset = 0, uint8_t noc = noc_index) const {
        const uint32_t stride = align_power_of_2(1u << log_base_2_of_page_size, kPageAlignment<Dram>);
        return interleaved_address<Dram>(page, stride, bank_base_address, offset, noc);
    }
};

}  // namespace xbench

template <bool Dram>
using InterleavedPow2AddrGen = xbench::PowerOfTwoPages<Dram, false>;
template <bool Dram>
using InterleavedPow2AddrGenFast = xbench::PowerOfTwoPages<Dram, true>;

// Its pages are a tile of `data_format` apart, whatever `page_size` says.
template <bool Dram, uint32_t TileValues = 1024>
struct InterleavedAddrGenFast {
    static constexpr bool is_dram = Dram;
    uint32_t bank_base_address;
    uint32_t page_size;
    DataFormat data_format;

    XBENCH_API uint64_t get_noc_addr(uint32_t page, uint32_t offset = 0, uint8_t noc = noc_index) const {
        const uint32_t stride = xbench::tile_bytes(data_format, TileValues);
        return xbench::interleaved_address<Dram>(page, stride, bank_base_address, offset, noc);
    }
};

template <xbench::AddressGenerator Pages>
XBENCH_API uint64_t get_noc_addr(uint32_t page, const Pages& pages, uint32_t offset = 0, uint8_t noc = noc_index) {
    return pages.get_noc_addr(page, offset, noc);
}

XBENCH_API uint64_t get_dram_noc_addr(uint32_t page, uint32_t page_bytes, uint32_t base, uint32_t offset = 0,
                                      uint8_t noc = noc_index) {
    return InterleavedAddrGen<true>{base, page_bytes}.get_noc_addr(page, offset, noc);
}

XBENCH_API uint64_t get_l1_noc_addr(uint32_t page, uint32_t page_bytes, uint32_t base, uint32_t offset = 0,
                                    uint8_t noc = noc_index) {
    return InterleavedAddrGen<false>{base, page_bytes}.get_noc_addr(page, offset, noc);
}

template <bool Dram, uint32_t PageBytes>
XBENCH_API auto get_interleaved_addr_gen(uint32_t base) {
    return InterleavedAddrGen<Dram>{base, PageBytes};
}

template <bool Dram, bool PowerOfTwo>
XBENCH_API auto get_interleaved_addr_gen(uint32_t base, uint32_t page_bytes, uint32_t log2_page_bytes) {
    if constexpr (PowerOfTwo) {
        return InterleavedPow2AddrGen<Dram>{base, log2_page_bytes};
    } else {
        return InterleavedAddrGen<Dram>{base, page_bytes};
    }
}

template <bool Dram, bool PowerOfTwo>
XBENCH_API auto get_interleaved_addr_gen(uint32_t base, uint32_t bytes_or_log2) {
    return get_interleaved_addr_gen<Dram, PowerOfTwo>(base, bytes_or_log2, bytes_or_log2);
}
