// The calls beneath the data-movement API that tuned kernels use directly. They name their command buffer.
#pragma once

#include "xbench/requests.h"

// A request waits for its command buffer inside its trap.
XBENCH_API bool noc_cmd_buf_ready(uint32_t, uint32_t) { return true; }

template <uint8_t = DM_DEDICATED_NOC>
XBENCH_API void ncrisc_noc_fast_read_any_len(uint32_t noc, uint32_t buffer, uint64_t source, uint32_t destination,
                                             uint32_t bytes, uint32_t vc = NOC_UNICAST_WRITE_VC) {
    xbench::request<xbench::Trap::kRead>(destination, source, bytes, xbench::route(noc, buffer, vc));
}

template <uint8_t = DM_DEDICATED_NOC>
XBENCH_API void ncrisc_noc_fast_read(uint32_t noc, uint32_t buffer, uint64_t source, uint32_t destination,
                                     uint32_t bytes, uint32_t vc = NOC_UNICAST_WRITE_VC) {
    using namespace xbench;
    request<Trap::kRead>(destination, source, bytes, route(noc, buffer, vc) | kOnePacket);
}

template <uint8_t = DM_DEDICATED_NOC, bool UseTrid = false, bool OnePacket = false>
XBENCH_API void ncrisc_noc_fast_write_any_len(uint32_t noc, uint32_t buffer, uint32_t source, uint64_t destination,
                                              uint32_t bytes, uint32_t vc, bool is_multicast, bool linked,
                                              uint32_t num_dests, bool reserve_path, bool posted = false,
                                              uint32_t trid = 0) {
    using namespace xbench;
    if (is_multicast && !reserve_path)
        trap<Trap::kAssertFailed>("a multicast reserves its path, as the emulator needs");
    if (UseTrid) set_trid(trid, noc, buffer);
    const uint32_t options = route(noc, buffer, vc) | when(OnePacket, kOnePacket) | when(posted, kPosted) |
                             when(is_multicast, kMulticast) | when(linked, kLinked);
    trap<Trap::kWrite>(source, destination, destination >> 32, bytes, options, num_dests);
}

template <uint8_t Mode = DM_DEDICATED_NOC, bool UseTrid = false, bool = true, typename... Args>
XBENCH_API void ncrisc_noc_fast_write(Args... args) {
    ncrisc_noc_fast_write_any_len<Mode, UseTrid, true>(args...);
}
