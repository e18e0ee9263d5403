#include "machine/request.h"

namespace xbench {
namespace {

constexpr uint32_t kCornerShift = abi::kOffsetBits - 32;  // in the high word
constexpr uint32_t kCornerBits = 2 * abi::kCoordinateBits;

noc::Coord corner(uint32_t bits) {
    constexpr uint32_t kMask = (1 << abi::kCoordinateBits) - 1;
    return {static_cast<uint8_t>(bits & kMask), static_cast<uint8_t>(bits >> abi::kCoordinateBits & kMask)};
}

noc::Op op_of(abi::Trap trap) {
    switch (trap) {
        case abi::Trap::kRead:
            return noc::Op::Read;
        case abi::Trap::kAtomicAdd:
            return noc::Op::Atomic;
        case abi::Trap::kInlineWrite:
            return noc::Op::InlineWrite;
        default:
            return noc::Op::Write;
    }
}

}  // namespace

Request decode_request(abi::Trap trap, const uint32_t* args, NocPort::CommandBuffer& buffer, noc::Coord issuer) {
    using namespace abi::options;
    const uint32_t options = args[4];
    if (!(options & kStateA0)) buffer.local = args[0];
    if (!(options & kStateA1)) buffer.remote_low = args[1];
    if (!(options & kWithState) || options & kNewA2) buffer.remote_high = args[2];
    if (!(options & kStateA3)) buffer.bytes = args[3];
    if (!(options & kWithState)) {
        buffer.channel = options >> kChannelShift & 7;
        buffer.posted = options & kPosted;
        buffer.overwritten_at.reset();
    }

    Request request{};
    noc::Transfer& transfer = request.transfer;
    transfer.op = op_of(trap);
    transfer.noc = options & kNocMask;
    transfer.channel = buffer.channel;
    transfer.bytes = request.has_buffer() ? buffer.bytes : sizeof(uint32_t);
    transfer.issuer = issuer;
    transfer.multicast = options & kMulticast;
    transfer.loopback = options & kLoopback;
    transfer.linked = options & kLinked;
    transfer.posted = buffer.posted && !request.is_read();
    transfer.stateful = options & kWithState;
    transfer.runtime_size = options & kRuntimeSize && request.has_buffer();
    request.corners = buffer.remote_high >> kCornerShift;
    transfer.end = corner(request.corners);
    transfer.peer = transfer.multicast ? corner(request.corners >> kCornerBits) : transfer.end;
    request.local = buffer.local;
    request.offset = uint64_t{buffer.remote_high & ((1 << kCornerShift) - 1)} << 32 | buffer.remote_low;
    request.num_dests = args[5];
    request.trid = buffer.trid;
    request.byte_enables = buffer.bytes;
    request.one_packet = options & kOnePacket;
    request.truly_inline = options & (kWithState | kToRegister);
    return request;
}

}  // namespace xbench
