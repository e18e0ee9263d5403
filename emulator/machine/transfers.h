// Hands requests to the network, moves their data when it says so, and keeps the counts that barriers wait on.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "machine/request.h"
#include "machine/world.h"

namespace xbench {

// Whether a kBarrier with these arguments would return.
bool barrier_holds(const Processor& processor, const uint32_t* args);

class Transfers {
public:
    explicit Transfers(World& world) : world_(world) {}

    void reset();

    // Blocks the processor until the network has taken the request.
    void start(Processor& processor, abi::Trap trap);

    // Returns how many bytes it moved.
    uint32_t handle(const noc::Event& event);

    bool only_reads_in_flight() const { return changing_ == 0; }

private:
    struct Flight {
        Request request;
        Processor* processor;
        Node far;  // of a unicast
        uint64_t serial;
        std::optional<std::vector<uint8_t>> payload;  // the source as it was when the network read it
    };

    void find_targets(const Request& request);
    void claim(Processor& processor, const Request& request);
    void count_bytes(const Request& request);
    void read_source(Flight& flight);
    void deliver(Flight& flight, const noc::Event& event);
    void settle(const Flight& flight, uint32_t pending_bits, Cycle time);

    World& world_;
    std::vector<Flight> flights_;  // by tag
    std::vector<uint32_t> free_tags_;
    std::vector<std::vector<uint8_t>> spare_payloads_;
    std::vector<Node> targets_;  // of the request being started
    uint64_t serial_ = 0;
    uint32_t changing_ = 0;  // flights that are not reads
};

}  // namespace xbench
