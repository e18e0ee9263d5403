// Hands requests to the network, moves their data when it says so, and keeps the counts that barriers wait on.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <unordered_map>
#include <vector>

#include "machine/strays.h"
#include "machine/world.h"

namespace xbench {

class Transfers {
public:
    explicit Transfers(World& world) : world_(world) {}

    void reset();

    // The request's last store reaches the interface at `time`.
    void start(Processor& processor, Request request, Cycle time);

    // Returns how many bytes it moved.
    uint32_t handle(const noc::Event& event);
    uint32_t handle_put_off(uint32_t number);

    bool only_reads_in_flight() const { return changing_ == 0; }

private:
    struct Flight {
        Request request;
        Processor* processor;
        Node far;  // of a unicast
        uint32_t answers;
        uint64_t number;             // in the order of their starts
        Cycle sent = 0, latest = 0;  // when a shake lets its source be read, and its last event so far happen
        std::optional<std::vector<uint8_t>> payload = {};  // the source as it was when the network read it
    };

    void finish_at_once(const noc::Transfer& transfer, Cycle time);
    void find_targets(const Request& request);
    bool is_possible(const Request& request) const;
    Node destination(const Flight& flight, const noc::Event& event) const;
    Cycle shaken_time(Flight& flight, const noc::Event& event);
    uint32_t act_on(const noc::Event& event);
    void count_bytes(const Request& request);
    void read_linked_up_to(const Flight& flight);
    void read_source(Flight& flight);
    void deliver(Flight& flight, const noc::Event& event);
    void settle(const Flight& flight, Stages stages, uint32_t answers, Cycle time);
    void free_buffer(const Flight& flight, Cycle time);

    World& world_;
    std::unordered_map<uint32_t, noc::Event> put_off_;
    std::vector<Flight> flights_;  // by tag
    std::vector<uint32_t> free_tags_;
    std::vector<std::vector<uint8_t>> spare_payloads_;
    std::vector<Node> targets_;                                    // of the request being started
    std::unordered_map<const Niu*, std::deque<uint32_t>> linked_;  // the tags of those whose sources are unread
    uint64_t started_ = 0;
    uint32_t put_off_count_ = 0;
    uint32_t changing_ = 0;  // flights that are not reads
};

}  // namespace xbench
