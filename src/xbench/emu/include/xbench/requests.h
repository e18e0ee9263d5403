// Packs the arguments of NoC calls into traps.
#pragma once

#include "xbench/noc_addresses.h"

constexpr uint32_t write_cmd_buf = static_cast<uint32_t>(xbench::abi::CommandBuffer::kWrite);
constexpr uint32_t read_cmd_buf = static_cast<uint32_t>(xbench::abi::CommandBuffer::kRead);
constexpr uint32_t write_reg_cmd_buf = static_cast<uint32_t>(xbench::abi::CommandBuffer::kSmallWrite);
constexpr uint32_t write_at_cmd_buf = static_cast<uint32_t>(xbench::abi::CommandBuffer::kAtomic);

namespace xbench {

using namespace abi::options;

constexpr uint32_t kAnyLength = NOC_MAX_BURST_SIZE + 1;

XBENCH_API constexpr uint32_t when(bool condition, uint32_t flags) { return condition ? flags : 0; }
XBENCH_API constexpr uint32_t packets(uint32_t most_bytes) { return when(most_bytes < kAnyLength, kOnePacket); }

XBENCH_API constexpr uint32_t route(uint32_t noc, uint32_t buffer, uint32_t channel = abi::kUnicastChannel) {
    return (noc & kNocMask) | (buffer & 3) << kBufferShift | (channel & 7) << kChannelShift;
}

XBENCH_API uint32_t sized(uint32_t size, uint32_t options) {
    return options | when(!__builtin_constant_p(size) && !(options & kOnePacket), kRuntimeSize);
}

template <Trap Kind>
XBENCH_API void request(uint32_t local, uint64_t remote, uint32_t size, uint32_t options) {
    trap<Kind>(local, remote, remote >> 32, size, sized(size, options));
}

template <Trap Kind>
XBENCH_API void multicast(uint32_t local, uint64_t remote, uint32_t size, uint32_t options, uint32_t destinations) {
    trap<Kind>(local, remote, remote >> 32, size, sized(size, options) | kMulticast, destinations);
}

XBENCH_API void set_state(uint64_t remote, uint32_t size, uint32_t options) {
    request<Trap::kSetState>(0, remote, size, options);
}

// The far core and the channel come from the command buffer's state.
template <Trap Kind>
XBENCH_API void request_with_state(uint32_t local, uint32_t remote, uint32_t size, uint32_t options) {
    request<Kind>(local, remote, size, options | kWithState);
}

// And so does the size.
template <Trap Kind>
XBENCH_API void packet_with_state(uint32_t local, uint32_t remote, uint32_t options) {
    trap_with_options<Kind>(local, remote, options | kWithState | kStateA3 | kOnePacket);
}

XBENCH_API void set_trid(uint32_t trid, uint32_t noc, uint32_t buffer) {
    trap_with_options<Trap::kSetTrid>(trid, route(noc, buffer));
}

XBENCH_API void barrier(uint32_t pending, uint32_t noc, uint32_t trid = abi::kAnyTrid) {
    trap_with_options<Trap::kBarrier>(pending, trid, noc & kNocMask);
}

XBENCH_API bool barrier_done(uint32_t pending, uint32_t noc, uint32_t trid = abi::kAnyTrid) {
    return trap_result<Trap::kBarrierDone>(pending, trid, 0, 0, noc & kNocMask);
}

}  // namespace xbench
