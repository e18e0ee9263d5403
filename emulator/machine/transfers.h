// Hands requests to the network, moves their data when it says so, and keeps the counts that barriers wait on.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "machine/request.h"
#include "machine/rewind.h"
#include "machine/shake.h"
#include "machine/world.h"
#include "profile/path.h"
#include "races/access.h"

namespace xbench {

// Whether a kBarrier with these arguments would return.
bool barrier_holds(const Processor& processor, const uint32_t* args);

class Transfers {
public:
    Transfers(World& world, Rewind& rewind) : world_(world), rewind_(rewind) {}

    void reset(Shake* shake);

    // Blocks the processor until the network has taken the request.
    void start(Processor& processor, abi::Trap trap);

    // Returns how many bytes it moved.
    uint32_t handle(const noc::Event& event);
    uint32_t handle_put_off(uint32_t number);

    bool only_reads_in_flight() const { return changing_ == 0; }

private:
    struct Flight {
        Request request;
        Processor* processor;
        Node far;  // of a unicast
        races::Ref<races::Access> access;
        Cycle sent = 0, latest = 0;  // when a shake lets its source be read, and its last event so far happen
        std::optional<std::vector<uint8_t>> payload = {};  // the source as it was when the network read it
        std::shared_ptr<profile::Cause> cause = {};
    };

    void find_targets(const Request& request);
    void write_as_blackhole(Processor& processor, Request& request);
    Node destination(const Flight& flight, const noc::Event& event) const;
    Cycle shaken_time(Flight& flight, const noc::Event& event);
    uint32_t act_on(const noc::Event& event);
    void count_bytes(const Request& request);
    void read_source(Flight& flight);
    void deliver(Flight& flight, const noc::Event& event);
    void settle(const Flight& flight, uint32_t pending_bits, Cycle time);

    World& world_;
    Rewind& rewind_;
    Shake* shake_ = nullptr;
    std::unordered_map<uint32_t, noc::Event> put_off_;
    std::vector<Flight> flights_;  // by tag
    std::vector<uint32_t> free_tags_;
    std::vector<std::vector<uint8_t>> spare_payloads_;
    std::vector<Node> targets_;  // of the request being started
    uint32_t put_off_count_ = 0;
    uint32_t changing_ = 0;  // flights that are not reads
};

}  // namespace xbench
