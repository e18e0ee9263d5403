// The parts of a core's L1 that belong to requests for which the kernel has not waited yet.
//
// A claim ends with the barrier, not when the model happens to finish the transfer: a missing barrier is found even if
// this run's timing would have hidden it.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <vector>

#include "checks/fault.h"
#include "machine/l1.h"

namespace xbench {

struct Processor;

struct Claim {
    enum class Role : uint8_t { kDestination, kSource };

    Range range;
    Role role;
    uint8_t trid;
    uint8_t ended_by;  // abi::pending bits
    uint64_t serial;   // the request's number in the launch
    Site site;
};

class Claims {
public:
    // One processor's reads, or its writes, on one NoC.
    struct Owner {
        const Processor* processor;
        uint8_t noc;
        bool reads;

        bool operator==(const Owner&) const = default;
    };

    // Drops every claim.
    void reset(L1& l1);

    void add(Owner owner, const Claim& claim);

    void note_delivery(Owner owner, uint64_t serial);

    // A barrier for these abi::pending bits has returned.
    void end_awaited(const Processor& processor, uint8_t noc, uint32_t pending, uint32_t trid);

    // The core has seen a signal, which may be the answer to any write that has arrived.
    void end_delivered_writes();

    // A polling loop has looked at `range`, and so has seen any read that has arrived there.
    void end_delivered_reads(Range range);

    const Claim* find(Claim::Role role, Range range, const Processor* only = nullptr) const {
        return counts_[static_cast<int>(role)] ? search(role, range, only) : nullptr;
    }

    // The oldest of a processor's claims of one kind.
    const Claim* oldest(const Processor& processor, bool reads) const;

private:
    struct Queue {
        Owner owner;
        uint64_t delivered = 0;  // the newest serial that has arrived
        std::deque<Claim> claims = {};
    };

    const Claim* search(Claim::Role role, Range range, const Processor* only) const;
    L1::Guards& guards(Claim::Role role) const {
        return role == Claim::Role::kSource ? l1_->store_guards : l1_->access_guards;
    }
    void mark(const Claim& claim, int change);
    template <typename Predicate>
    void end_if(Queue& queue, Predicate ends);

    L1* l1_ = nullptr;
    std::vector<Queue> queues_;
    std::array<int64_t, 2> counts_{};  // by role
};

}  // namespace xbench
