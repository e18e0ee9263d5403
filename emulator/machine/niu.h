// A core's interface to one NoC: the registers in which kernels build requests, and those that count them.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

#include "base/fault.h"
#include "machine/memories.h"
#include "noc/transfer.h"

namespace xbench {

// What a barrier waits for.
enum class Stage : uint8_t {
    kReads,             // data has arrived
    kWritesSent,        // acknowledged writes have left their source
    kWritesAcked,       // by each destination
    kPostedWritesSent,  // the others have left their source
    kAtomicsAcked,
};
constexpr int kStages = 5;

// A bit for each.
using Stages = uint32_t;
constexpr Stages only(Stage stage) { return 1 << static_cast<int>(stage); }

constexpr uint32_t kTrids = 16, kAnyTrid = kTrids;

// A request as a kernel made it.
struct Request {
    noc::Transfer transfer;
    uint32_t local;    // an L1 address, or the value of an inline write or an atomic
    uint64_t offset;   // at the far end
    uint32_t corners;  // the bits of the NoC address that say where that is
    uint32_t mask;     // the bits of its word that an inline write or an atomic changes
    uint8_t trid;
    bool relies_on_state;  // the kernel has not set its options anew

    bool is_read() const { return transfer.op == noc::Op::Read; }
    bool has_buffer() const { return is_read() || transfer.op == noc::Op::Write; }
    Range local_range() const { return {local, local + transfer.bytes}; }
    Range remote_range() const {
        return {static_cast<uint32_t>(offset), static_cast<uint32_t>(offset + transfer.bytes)};
    }

    // Equal for packets that arrive in order. Unicasts and multicasts never share a channel.
    uint32_t route(uint32_t core, Node target) const {
        const uint32_t channel = !transfer.multicast ? transfer.channel % noc::kMulticastChannel
                                                     : std::max(transfer.channel, noc::kMulticastChannel);
        return core << 20 | target.index << 8 | target.dram << 4 | transfer.noc << 3 | channel;
    }
};

class Niu {
public:
    static constexpr Range kAddresses{0xFFB2'0000, 0xFFB4'0000};  // of both
    static constexpr uint32_t kBuffers = 4, kReadBuffer = 1;

    // Blackhole's order. Wormhole lacks two.
    enum Register : uint8_t {
        kTargetLow,
        kTargetMiddle,
        kTargetHigh,
        kReturnLow,
        kReturnMiddle,
        kReturnHigh,
        kTag,
        kControl,
        kLength,
        kMoreLength,
        kData,
        kExcluded,
        kSend = 16,
        kNodeId,
        kOther
    };

    // What a counter that kernels wait on is about.
    struct Count {
        Stages stages;
        uint32_t trid;  // with one, it counts what is pending, and otherwise what is done
    };

    struct Place {
        uint8_t noc, buffer;
        Register what;
        std::optional<Count> count;
    };

    struct Buffer {
        std::array<uint32_t, kExcluded + 1> registers;
        uint32_t held;  // commands that have not left it
        bool has_new_control;
        Site tag_set_at;

        uint32_t trid() const { return bits(registers[kTag], 10, 4); }
    };

    // It is good until the next call.
    static const Place& place_of(uint32_t address, bool wormhole);

    // As the firmware leaves it.
    void reset(uint8_t noc, noc::Coord coord, bool wormhole);

    // What a store to kSend asks for.
    Request request(uint32_t buffer) const;

    uint32_t pending(Count count) const;
    // What the counter will hold when all but `left` of the pending are done.
    uint32_t value(Count count, uint32_t left) const;

    void begin(Stages stages, uint32_t trid, uint32_t answers) { change(stages, trid, answers, 0); }
    void end(Stages stages, uint32_t trid, uint32_t answers) { change(stages, trid, -answers, answers); }

    std::array<Buffer, kBuffers> buffers;

private:
    void change(Stages stages, uint32_t trid, uint32_t pending, uint32_t done);

    uint8_t noc_;
    noc::Coord coord_;
    bool wormhole_;
    std::array<std::array<uint32_t, kTrids + 1>, kStages> pending_;
    std::array<uint32_t, kStages> done_;
};

}  // namespace xbench
