#include "checks/claims.h"

#include <algorithm>

#include "abi.h"

namespace xbench {

void Claims::reset(L1& l1) {
    for (Queue& queue : queues_) end_if(queue, [](const Claim&) { return true; });
    queues_.clear();
    l1_ = &l1;
}

void Claims::add(Owner owner, const Claim& claim) {
    auto queue = std::ranges::find(queues_, owner, &Queue::owner);
    if (queue == queues_.end()) queue = queues_.insert(queue, Queue{owner});
    // Sending one buffer again and again needs only one claim.
    if (!queue->claims.empty()) {
        Claim& last = queue->claims.back();
        if (last.range == claim.range && last.role == claim.role && last.trid == claim.trid &&
            last.ended_by == claim.ended_by) {
            last = claim;
            return;
        }
    }
    queue->claims.push_back(claim);
    mark(claim, +1);
}

void Claims::note_delivery(Owner owner, uint64_t serial) {
    const auto queue = std::ranges::find(queues_, owner, &Queue::owner);
    if (queue != queues_.end()) queue->delivered = std::max(queue->delivered, serial);
}

void Claims::end_awaited(const Processor& processor, uint8_t noc, uint32_t pending, uint32_t trid) {
    for (Queue& queue : queues_) {
        const uint32_t relevant = queue.owner.reads ? pending & abi::pending::kReads : pending & ~abi::pending::kReads;
        if (queue.owner.processor != &processor || queue.owner.noc != noc || !relevant) continue;
        end_if(queue, [&](const Claim& claim) {
            return claim.ended_by & pending && (trid == abi::kAnyTrid || trid == claim.trid);
        });
    }
}

void Claims::end_delivered_writes() {
    for (Queue& queue : queues_) {
        if (queue.owner.reads) continue;
        for (; !queue.claims.empty() && queue.claims.front().serial <= queue.delivered; queue.claims.pop_front())
            mark(queue.claims.front(), -1);
    }
}

void Claims::end_delivered_reads(Range range) {
    while (const Claim* seen = find(Claim::Role::kDestination, range)) {
        const uint64_t serial = seen->serial;
        const auto before = counts_;
        for (Queue& queue : queues_)
            if (serial <= queue.delivered) end_if(queue, [&](const Claim& claim) { return claim.serial == serial; });
        if (before == counts_) return;
    }
}

const Claim* Claims::oldest(const Processor& processor, bool reads) const {
    for (const Queue& queue : queues_)
        if (queue.owner.processor == &processor && queue.owner.reads == reads && !queue.claims.empty())
            return &queue.claims.front();
    return nullptr;
}

// A marked line is often just a neighbour's, as when words are sent one by one. The marks say when all the claims on
// these lines have been seen, which spares a search through every older one.
const Claim* Claims::search(Claim::Role role, Range range, const Processor* only) const {
    if (!range.size()) return nullptr;
    const Range lines = L1::lines(range);
    int64_t unexplained = L1::count_guards(guards(role), range);
    for (const Queue& queue : queues_) {
        for (auto claim = queue.claims.rbegin(); unexplained > 0 && claim != queue.claims.rend(); ++claim) {
            const Range its = L1::lines(claim->range);
            if (claim->role != role || !its.overlaps(lines)) continue;
            if (claim->range.overlaps(range) && (!only || queue.owner.processor == only)) return &*claim;
            unexplained -= std::min(its.end, lines.end) - std::max(its.start, lines.start);
        }
    }
    return nullptr;
}

void Claims::mark(const Claim& claim, int change) {
    counts_[static_cast<int>(claim.role)] += change;
    L1::guard(guards(claim.role), claim.range, change);
}

template <typename Predicate>
void Claims::end_if(Queue& queue, Predicate ends) {
    std::erase_if(queue.claims, [&](const Claim& claim) {
        if (!ends(claim)) return false;
        mark(claim, -1);
        return true;
    });
}

}  // namespace xbench
