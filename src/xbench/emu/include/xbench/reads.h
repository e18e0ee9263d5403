// Reads over the NoC. The unnamed template flags only choose what silicon traces or counts.
#pragma once

#include "xbench/interleaved.h"
#include "xbench/requests.h"

template <uint32_t MostBytes = xbench::kAnyLength, bool = true>
XBENCH_API void noc_async_read(uint64_t source, uint32_t destination, uint32_t bytes, uint8_t noc = noc_index,
                               uint32_t vc = NOC_UNICAST_WRITE_VC) {
    using namespace xbench;
    request<Trap::kRead>(destination, source, bytes, route(noc, read_cmd_buf, vc) | packets(MostBytes));
}

template <bool = true>
XBENCH_API void noc_async_read_one_packet(uint64_t source, uint32_t destination, uint32_t bytes,
                                          uint8_t noc = noc_index, uint32_t vc = NOC_UNICAST_WRITE_VC) {
    noc_async_read<NOC_MAX_BURST_SIZE>(source, destination, bytes, noc, vc);
}

template <bool UseVc = false>
XBENCH_API void noc_async_read_one_packet_set_state(uint64_t source, uint32_t bytes, uint32_t vc = 0,
                                                    uint8_t noc = noc_index) {
    xbench::set_state(source, bytes, xbench::route(noc, read_cmd_buf, UseVc ? vc : NOC_UNICAST_WRITE_VC));
}

template <bool = true, bool = false>
XBENCH_API void noc_async_read_one_packet_with_state(uint32_t source, uint32_t destination, uint32_t = 0,
                                                     uint8_t noc = noc_index) {
    xbench::packet_with_state<xbench::Trap::kRead>(destination, source, xbench::route(noc, read_cmd_buf));
}

XBENCH_API void noc_async_read_set_state(uint64_t source, uint8_t noc = noc_index) {
    xbench::set_state(source, 0, xbench::route(noc, read_cmd_buf));
}

template <bool = true, bool = false>
XBENCH_API void noc_async_read_with_state(uint32_t source, uint32_t destination, uint32_t bytes,
                                          uint8_t noc = noc_index) {
    xbench::request_with_state<xbench::Trap::kRead>(destination, source, bytes, xbench::route(noc, read_cmd_buf));
}

// The emulator counts each read as it is issued, so a count that the kernel kept for itself adds nothing.
XBENCH_API void noc_async_read_inc_num_issued(uint32_t, uint8_t = noc_index) {}

XBENCH_API void noc_async_read_set_trid(uint32_t trid = 0, uint8_t noc = noc_index) {
    xbench::set_trid(trid, noc, read_cmd_buf);
}

// As on silicon, the id that tags the read is the one that noc_async_read_set_trid set.
template <bool = false, bool = false>
XBENCH_API void noc_async_read_one_packet_with_state_with_trid(uint32_t source_base, uint32_t source_offset,
                                                               uint32_t destination, uint32_t = 0,
                                                               uint8_t noc = noc_index) {
    noc_async_read_one_packet_with_state(source_base + source_offset, destination, 0, noc);
}

template <xbench::AddressGenerator Pages, bool = true>
XBENCH_API void noc_async_read_page(uint32_t page, const Pages& pages, uint32_t destination, uint32_t offset = 0,
                                    uint8_t noc = noc_index) {
    noc_async_read(pages.get_noc_addr(page, offset, noc), destination, xbench::page_bytes(pages), noc);
}

template <xbench::AddressGenerator Pages>
XBENCH_API void noc_async_read_tile(uint32_t page, const Pages& pages, uint32_t destination, uint32_t offset = 0,
                                    uint8_t noc = noc_index) {
    noc_async_read_page(page, pages, destination, offset, noc);
}

template <typename Accessor>
XBENCH_API void noc_async_read_shard(uint32_t shard, const Accessor& tensor, uint32_t destination,
                                     uint8_t noc = noc_index) {
    const uint32_t bytes = tensor.get_aligned_page_size() * tensor.dspec().shard_volume();
    noc_async_read(tensor.get_shard_noc_addr(shard, 0, noc), destination, bytes, noc);
}
