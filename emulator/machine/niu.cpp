#include "machine/niu.h"

#include <bit>

#include "base/text.h"

namespace xbench {
namespace {

// The bits of kControl.
enum Control { kAtomic, kWrite, kByteEnables, kInline, kAnswered, kMulticast, kLinked, kStaticChannel, kLoopback = 17 };
constexpr uint32_t kChannelShift = 13, kAccumulates = 31;

constexpr uint32_t kIncrement = 1;      // among the atomics
constexpr uint32_t kAtomicsReturn = 4;  // where the firmware has their results sent

noc::Coord corner(uint32_t word) {
    return {static_cast<uint8_t>(bits(word, 0, abi::kCoordinateBits)),
            static_cast<uint8_t>(bits(word, abi::kCoordinateBits, abi::kCoordinateBits))};
}

std::optional<Niu::Count> count_at(uint32_t index) {
    using enum Stage;
    switch (index / kTrids ? index / kTrids * kTrids : index) {
        case 0x0:
            return {{only(kAtomicsAcked), kAnyTrid}};
        case 0x1:
            return {{only(kWritesAcked), kAnyTrid}};
        case 0x2:
            return {{only(kReads), kAnyTrid}};
        case 0xA:
            return {{only(kWritesSent), kAnyTrid}};
        case 0xB:
            return {{only(kPostedWritesSent), kAnyTrid}};
        case 0x10:
            return {{only(kReads) | only(kWritesAcked) | only(kAtomicsAcked), index % kTrids}};
        case 0x20:
            return {{only(kWritesSent) | only(kPostedWritesSent), index % kTrids}};
        default:
            return std::nullopt;
    }
}

// Wormhole takes 16 bytes at a time, and has two bits for each.
void choose_bytes(Request& request, uint32_t enables) {
    const uint32_t line = (enables | enables >> 16) & 0xFFFF, first = std::countr_zero(line | 0x8000) / 4 * 4;
    if (request.offset % 4) return;
    if (line >> first > 0xF) throw Unsupported("an inline write of more than one word");
    request.offset = request.offset / 16 * 16 + first;
    request.mask = 0;
    for (uint32_t byte = 0; byte < 4; ++byte) request.mask |= bit(line, first + byte) ? 0xFFu << 8 * byte : 0;
}

Niu::Place find_place(uint32_t address, bool wormhole) {
    using enum Niu::Register;
    constexpr uint32_t kBuffers = Niu::kBuffers;
    constexpr uint32_t kCounters = 0x200 / 4, kSettings = 0x100 / 4;
    const uint32_t buffer_bits = wormhole ? 10 : 11, word = bits(address, 2, buffer_bits - 2);
    const uint32_t buffer = bits(address, buffer_bits, 16 - buffer_bits);
    Niu::Place place{bit(address, 16), static_cast<uint8_t>(buffer % kBuffers), kOther, std::nullopt};
    if (buffer >= kBuffers) return place;
    if (word >= kCounters) place.count = count_at(word - kCounters);
    if (word == kSettings + (wormhole ? 0xE : 0x12)) place.what = kNodeId;
    if (word <= kLength || (!wormhole && (word <= kExcluded || word == kSend || word == kNodeId)))
        place.what = static_cast<Niu::Register>(word);
    else if (wormhole && word <= kLength + 3)
        place.what = std::array{kData, kSend, kNodeId}[word - kLength - 1];
    return place;
}

}  // namespace

// A request takes a dozen accesses to the same few registers.
const Niu::Place& Niu::place_of(uint32_t address, bool wormhole) {
    static std::array<std::pair<uint32_t, Place>, 256> latest{};
    auto& [key, place] = latest[address * 0x9E37'79B1 >> 24];
    if (std::exchange(key, address | wormhole) != (address | wormhole)) place = find_place(address, wormhole);
    return place;
}

void Niu::reset(uint8_t noc, noc::Coord coord, bool wormhole) {
    *this = {};
    noc_ = noc, coord_ = coord, wormhole_ = wormhole;
    for (Buffer& buffer : buffers) {
        for (const Register high : {kTargetHigh, kReturnHigh})
            buffer.registers[high - wormhole] = abi::pack_xy(coord.x, coord.y) << (wormhole ? 4 : 0);
        buffer.registers[kReturnLow] = kAtomicsReturn;
    }
    buffers[kReadBuffer].registers[kControl] =
        1 << kAnswered | 1 << kStaticChannel | noc::kUnicastChannel << kChannelShift;
}

Request Niu::request(uint32_t number) const {
    const Buffer& buffer = buffers[number];
    const auto& registers = buffer.registers;
    const uint32_t control = registers[kControl], length = registers[kLength];
    if (bit(control, kByteEnables)) throw Unsupported("a write with byte enables");
    if (bit(control, kAccumulates)) throw Unsupported("a write that accumulates");

    Request request{};
    noc::Transfer& transfer = request.transfer;
    using enum noc::Op;
    transfer.op = bit(control, kAtomic)   ? Atomic
                  : !bit(control, kWrite) ? Read
                  : bit(control, kInline) ? InlineWrite
                                          : Write;
    transfer.noc = noc_;
    transfer.buffer = number;
    transfer.multicast = bit(control, kMulticast);
    transfer.channel = bit(control, kStaticChannel) ? bits(control, kChannelShift, 3) : noc::kUnicastChannel;
    transfer.bytes = request.has_buffer() ? length : sizeof(uint32_t);
    transfer.issuer = coord_;
    transfer.loopback = bit(control, kLoopback);
    transfer.linked = bit(control, kLinked);
    transfer.posted = !bit(control, kAnswered) && !request.is_read();
    if (transfer.multicast && (request.is_read() || registers[kExcluded]))
        throw Unsupported(request.is_read() ? "a multicast read" : "a multicast that leaves a corner out");

    const auto corners = [&](int low) {
        return wormhole_ ? bits(registers[low + 1], 4, 24) : bits(registers[low + 2], 0, 24);
    };
    const int far = transfer.op == Write ? kReturnLow : kTargetLow, near = kReturnLow + kTargetLow - far;
    request.corners = corners(far);
    transfer.end = corner(request.corners);
    transfer.peer = transfer.multicast ? corner(request.corners >> 2 * abi::kCoordinateBits) : transfer.end;
    request.offset = uint64_t{bits(registers[far + 1], 0, wormhole_ ? 4 : 32)} << 32 | registers[far];
    request.local = registers[request.has_buffer() ? near : kData];
    request.mask = ~0u;
    request.trid = buffer.trid();
    request.relies_on_state = !buffer.has_new_control;

    if (request.is_read() && corner(corners(near)) != coord_) throw Unsupported("a read into another core's L1");
    if (transfer.op == InlineWrite && wormhole_) choose_bytes(request, length);
    if (transfer.op == Atomic) {
        if (bits(length, 12, 4) != kIncrement)
            throw Unsupported(text("the NoC's atomic operation ", bits(length, 12, 4)));
        if (!transfer.posted && registers[near] >= abi::kSemaphoreBase) throw Unsupported("the result of an atomic");
        request.mask = ~0u >> (31 - bits(length, 2, 5));
    }
    return request;
}

uint32_t Niu::pending(Count count) const {
    uint32_t total = 0;
    for (Stages left = count.stages; left; left &= left - 1) total += pending_[std::countr_zero(left)][count.trid];
    return total;
}

uint32_t Niu::value(Count count, uint32_t left) const {
    return count.trid == kAnyTrid ? done_[std::countr_zero(count.stages)] + pending(count) - left : left;
}

void Niu::change(Stages stages, uint32_t trid, uint32_t pending, uint32_t done) {
    for (; stages; stages &= stages - 1) {
        const int stage = std::countr_zero(stages);
        pending_[stage][trid] += pending;
        pending_[stage][kAnyTrid] += pending;
        done_[stage] += done;
    }
}

}  // namespace xbench
