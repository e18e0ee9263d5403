// What goes into the network, and what comes out.
#pragma once

#include <cstdint>
#include <vector>

#include "noc/chip.h"

namespace xbench::noc {

enum class Op : uint8_t { Read, Write, InlineWrite, Atomic };

inline constexpr uint8_t kUnicastChannel = 1;    // tt-metal's default for unicast requests; 0 to 3 are allowed
inline constexpr uint8_t kMulticastChannel = 4;  // and for multicasts; 4 and 5 are allowed

// One command. If it is too long for a packet, the network splits it. Coordinates are those that kernels use.
struct Transfer {
    uint32_t tag = 0;  // the caller's own; it comes back in every event
    Op op = Op::Write;
    uint8_t noc = 0;
    uint8_t channel = kUnicastChannel;  // a multicast on a unicast channel gets kMulticastChannel
    uint32_t bytes = 0;
    Coord issuer;
    Coord peer;        // a core (the issuer too), or a multicast's start corner as the kernel gave it
    Coord end;         // a multicast's end corner as the kernel gave it
    int8_t bank = -1;  // the far end is this DRAM bank instead of `peer`
    bool multicast = false;
    bool loopback = false;  // a multicast also reaches its issuer, if that is in the rectangle
    bool linked = false;
    bool posted = false;   // nothing is acknowledged
    uint8_t buffer = 0;    // the command buffer that holds it
    uint32_t address = 0;  // in `bank`
};

// Each transfer gives one Issued and one SourceRead, one Delivered for each destination, and last of all one Done.
struct Event {
    enum class Kind : uint8_t {
        Issued,      // it has left its command buffer
        SourceRead,  // the last byte has been read from the source (the far end, for a read)
        Delivered,   // the last byte has been written at `core` (the issuer, for a read; unset for a DRAM bank)
        Done,        // every acknowledgement is back, or the read or posted write has landed. The tag is free again
    };
    Kind kind;
    Coord core;
    uint32_t tag;
    Cycle time;
};

// For how long each part was busy.
struct Loads {
    struct Link {
        uint8_t noc;
        Coord router;  // the link leaves this router, in its NoC's direction
        char axis;     // 'x' or 'y'; or 'i' and 'o' for the way into the network from this tile, and out to it
        double busy_cycles;
    };
    std::vector<Link> links;  // only those that carried something
    std::vector<double> bank_busy_cycles;
};

}  // namespace xbench::noc
