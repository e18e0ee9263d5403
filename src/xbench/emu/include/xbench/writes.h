// Unicast, multicast and inline writes. The unnamed template flags only choose what silicon traces or counts.
#pragma once

#include "xbench/interleaved.h"
#include "xbench/requests.h"

template <uint32_t MostBytes = xbench::kAnyLength, bool = true, bool Posted = false>
XBENCH_API void noc_async_write(uint32_t source, uint64_t destination, uint32_t bytes, uint8_t noc = noc_index,
                                uint32_t vc = NOC_UNICAST_WRITE_VC) {
    using namespace xbench;
    const uint32_t options = route(noc, write_cmd_buf, vc) | packets(MostBytes) | when(Posted, kPosted);
    request<Trap::kWrite>(source, destination, bytes, options);
}

template <bool = true, bool Posted = false>
XBENCH_API void noc_async_write_one_packet(uint32_t source, uint64_t destination, uint32_t bytes,
                                           uint8_t noc = noc_index, uint32_t vc = NOC_UNICAST_WRITE_VC) {
    noc_async_write<NOC_MAX_BURST_SIZE, true, Posted>(source, destination, bytes, noc, vc);
}

template <xbench::AddressGenerator Pages, bool = true, bool Posted = false>
XBENCH_API void noc_async_write_page(uint32_t page, const Pages& pages, uint32_t source, uint32_t bytes = 0,
                                     uint32_t offset = 0, uint8_t noc = noc_index) {
    noc_async_write<xbench::kAnyLength, true, Posted>(source, pages.get_noc_addr(page, offset, noc),
                                                      bytes ? bytes : xbench::page_bytes(pages), noc);
}

template <xbench::AddressGenerator Pages>
XBENCH_API void noc_async_write_tile(uint32_t page, const Pages& pages, uint32_t source, uint8_t noc = noc_index) {
    noc_async_write_page(page, pages, source, 0, 0, noc);
}

template <typename DSpec>
struct TensorAccessor;

template <typename DSpec, bool Posted = false>
XBENCH_API void noc_async_write_shard(uint32_t shard, const TensorAccessor<DSpec>& tensor, uint32_t source,
                                      uint8_t noc = noc_index) {
    const uint32_t bytes = tensor.get_aligned_page_size() * tensor.dspec().shard_volume();
    noc_async_write<xbench::kAnyLength, true, Posted>(source, tensor.get_shard_noc_addr(shard, 0, noc), bytes, noc);
}

// ---- With state ----

template <bool Posted = false>
XBENCH_API void noc_async_write_one_packet_set_state(uint64_t destination, uint32_t bytes, uint8_t noc = noc_index,
                                                     uint8_t vc = NOC_UNICAST_WRITE_VC) {
    using namespace xbench;
    set_state(destination, bytes, route(noc, write_cmd_buf, vc) | when(Posted, kPosted));
}

template <bool = false>
XBENCH_API void noc_async_write_one_packet_with_state(uint32_t source, uint32_t destination, uint8_t noc = noc_index) {
    xbench::packet_with_state<xbench::Trap::kWrite>(source, destination, xbench::route(noc, write_cmd_buf));
}

template <bool Posted = false>
XBENCH_API void noc_async_write_set_state(uint64_t destination, uint8_t noc = noc_index,
                                          uint8_t vc = NOC_UNICAST_WRITE_VC) {
    noc_async_write_one_packet_set_state<Posted>(destination, 0, noc, vc);
}

template <bool = false, bool = true, bool = false>
XBENCH_API void noc_async_write_with_state(uint32_t source, uint32_t destination, uint32_t bytes,
                                           uint8_t noc = noc_index) {
    xbench::request_with_state<xbench::Trap::kWrite>(source, destination, bytes, xbench::route(noc, write_cmd_buf));
}

// ---- With a transaction id ----

XBENCH_API void noc_async_write_set_trid(uint32_t trid = 0, uint8_t noc = noc_index) {
    xbench::set_trid(trid, noc, write_cmd_buf);
}

template <bool = true, bool Posted = false>
XBENCH_API void noc_async_write_one_packet_with_trid(uint32_t source, uint64_t destination, uint32_t bytes,
                                                     uint32_t trid, uint8_t buffer = write_cmd_buf,
                                                     uint8_t noc = noc_index, uint8_t vc = NOC_UNICAST_WRITE_VC) {
    using namespace xbench;
    set_trid(trid, noc, buffer);
    request<Trap::kWrite>(source, destination, bytes, route(noc, buffer, vc) | kOnePacket | when(Posted, kPosted));
}

template <bool Posted = false>
XBENCH_API void noc_async_write_one_packet_with_trid_set_state(uint64_t destination, uint8_t buffer = write_cmd_buf,
                                                               uint8_t noc = noc_index,
                                                               uint8_t vc = NOC_UNICAST_WRITE_VC) {
    using namespace xbench;
    set_state(destination, 0, route(noc, buffer, vc) | when(Posted, kPosted));
}

template <bool = true, bool = false>
XBENCH_API void noc_async_write_one_packet_with_trid_with_state(uint32_t source, uint32_t destination, uint32_t bytes,
                                                                uint32_t trid, uint8_t buffer = write_cmd_buf,
                                                                uint8_t noc = noc_index) {
    using namespace xbench;
    set_trid(trid, noc, buffer);
    request_with_state<Trap::kWrite>(source, destination, bytes, route(noc, buffer) | kOnePacket);
}

// ---- Multicast ----

template <uint32_t MostBytes = xbench::kAnyLength>
XBENCH_API void noc_async_write_multicast(uint32_t source, uint64_t rectangle, uint32_t bytes, uint32_t num_dests,
                                          bool linked = false, uint8_t noc = noc_index,
                                          uint8_t vc = NOC_MULTICAST_WRITE_VC) {
    using namespace xbench;
    const uint32_t options = route(noc, write_cmd_buf, vc) | packets(MostBytes) | when(linked, kLinked);
    multicast<Trap::kWrite>(source, rectangle, bytes, options, num_dests);
}

template <bool = true>
XBENCH_API void noc_async_write_multicast_one_packet(uint32_t source, uint64_t rectangle, uint32_t bytes,
                                                     uint32_t num_dests, bool linked = false, uint8_t noc = noc_index) {
    noc_async_write_multicast<NOC_MAX_BURST_SIZE>(source, rectangle, bytes, num_dests, linked, noc);
}

XBENCH_API void noc_async_write_multicast_loopback_src(uint32_t source, uint64_t rectangle, uint32_t bytes,
                                                       uint32_t num_dests, bool linked = false,
                                                       uint8_t noc = noc_index) {
    using namespace xbench;
    const uint32_t options = route(noc, write_cmd_buf, NOC_MULTICAST_WRITE_VC) | kLoopback | when(linked, kLinked);
    multicast<Trap::kWrite>(source, rectangle, bytes, options, num_dests);
}

// ---- One word, from a register ----

enum class InlineWriteDst : uint8_t { DEFAULT, L1, REG };

template <InlineWriteDst To = InlineWriteDst::DEFAULT, bool Posted = false, bool = true>
XBENCH_API void noc_inline_dw_write(uint64_t destination, uint32_t value, uint8_t byte_enables = 0xF,
                                    uint8_t noc = noc_index, uint8_t vc = NOC_UNICAST_WRITE_VC, uint32_t = 0) {
    using namespace xbench;
    request<Trap::kInlineWrite>(
        value, destination, byte_enables,
        route(noc, write_at_cmd_buf, vc) | when(Posted, kPosted) | when(To == InlineWriteDst::REG, kToRegister));
}

template <InlineWriteDst To = InlineWriteDst::DEFAULT, bool Posted = false, bool = true>
XBENCH_API void noc_inline_mcast_dw_write(uint64_t rectangle, uint32_t value, uint8_t byte_enables = 0xF,
                                          uint8_t noc = noc_index, uint8_t vc = NOC_MULTICAST_WRITE_VC, uint32_t = 0,
                                          uint32_t num_dests = 1) {
    using namespace xbench;
    const uint32_t options =
        route(noc, write_at_cmd_buf, vc) | when(Posted, kPosted) | when(To == InlineWriteDst::REG, kToRegister);
    multicast<Trap::kInlineWrite>(value, rectangle, byte_enables, options, num_dests);
}

template <bool Posted = false, bool = false>
XBENCH_API void noc_inline_dw_write_set_state(uint64_t destination, uint32_t value = 0, uint8_t byte_enables = 0xF,
                                              uint8_t buffer = write_at_cmd_buf, uint8_t noc = noc_index,
                                              uint8_t vc = NOC_UNICAST_WRITE_VC) {
    using namespace xbench;
    request<Trap::kSetState>(value, destination, byte_enables, route(noc, buffer, vc) | when(Posted, kPosted));
}

// `address` is the offset if NewOffset, or else the packed coordinates if NewCore.
template <bool NewOffset = false, bool = true, bool = false, bool NewCore = false, bool NewValue = false,
          InlineWriteDst = InlineWriteDst::DEFAULT>
XBENCH_API void noc_inline_dw_write_with_state(uint32_t value, uint32_t address = 0, uint8_t buffer = write_at_cmd_buf,
                                               uint8_t noc = noc_index) {
    using namespace xbench;
    static_assert(!(NewOffset && NewCore), "an inline write with state changes the offset or the core, not both");
    const uint32_t kept = kStateA3 | when(!NewValue, kStateA0) | when(!NewOffset, kStateA1);
    const uint64_t destination = NewCore ? get_noc_addr_helper(address, 0) : address;
    request<Trap::kInlineWrite>(value, destination, 0, route(noc, buffer) | kWithState | kept | when(NewCore, kNewA2));
}
