// A NoC request as a kernel made it.
#pragma once

#include <algorithm>
#include <cstdint>

#include "abi.h"
#include "machine/memories.h"
#include "machine/tensix.h"
#include "noc/transfer.h"

namespace xbench {

struct Request {
    noc::Transfer transfer;  // all but its tag and bank
    uint32_t local;          // an L1 address, or the value of an inline write or an atomic
    uint64_t offset;         // at the far end
    uint32_t corners;        // the bits of the NoC address that say where that is
    uint32_t num_dests;
    uint8_t trid, byte_enables;
    bool one_packet;
    bool truly_inline;  // Blackhole sends any other inline write as a write of four bytes

    bool is_read() const { return transfer.op == noc::Op::Read; }
    bool has_buffer() const { return is_read() || transfer.op == noc::Op::Write; }
    // Equal for packets that arrive in order. Unicasts and multicasts never share a channel.
    uint32_t route(uint32_t core, Node target) const {
        const uint32_t channel = !transfer.multicast ? transfer.channel % noc::kMulticastChannel
                                                     : std::max(transfer.channel, noc::kMulticastChannel);
        return core << 20 | target.index << 8 | target.dram << 4 | transfer.noc << 3 | channel;
    }
    Range local_range() const { return {local, local + transfer.bytes}; }
    Range remote_range() const {
        return {static_cast<uint32_t>(offset), static_cast<uint32_t>(offset + transfer.bytes)};
    }
};

inline NocPort::CommandBuffer& command_buffer(std::array<NocPort, abi::kNocs>& ports, uint32_t options) {
    return ports[options & abi::options::kNocMask].buffers[options >> abi::options::kBufferShift & 3];
}

// Reads a request's trap, and leaves in `buffer` the state that the trap leaves.
Request decode_request(abi::Trap trap, const uint32_t* args, NocPort::CommandBuffer& buffer, noc::Coord issuer);

}  // namespace xbench
