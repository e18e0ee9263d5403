// The rules for a NoC request.
#pragma once

#include <span>

#include "checks/buffers.h"
#include "checks/stray_reads.h"
#include "machine/world.h"

namespace xbench::checks {

// What a processor's earlier calls mean for its next request.
struct Sender {
    // A linked multicast, which the next request must continue.
    struct Chain {
        Site site;
        uint32_t corners;
    };

    struct PageAddress {
        uint32_t offset, tensor;
    };

    // What traps have said of the next request.
    struct Intent {
        std::optional<uint32_t> destinations, byte_enables, whole_bytes;
    };

    void hear(abi::Trap trap, uint32_t first, uint32_t second);

    std::optional<uint8_t> only_noc;
    Intent intent;
    uint32_t checked_bytes = 0;          // of a long transfer, those that are yet to be sent
    std::array<PageAddress, 4> pages{};  // newest first
    std::array<std::optional<Chain>, abi::kNocs> chains;
    std::array<std::array<std::optional<Site>, Niu::kBuffers>, abi::kNocs> overwriters;  // inline writes
};

void check_request(const World& world, Judge& judge, const Processor& processor, Sender& sender, Buffers& buffers,
                   StrayReads& strays, const Request& request, std::span<const Node> targets);

// At the end of a kernel.
void check_nothing_left(Judge& judge, const Processor& processor, const Sender& sender);

}  // namespace xbench::checks
