// The detector's part that follows NoC requests.
#include <algorithm>

#include "base/text.h"
#include "races/detector.h"
#include "races/report.h"

namespace xbench::races {
namespace {

using namespace abi::pending;
using Kind = Access::Kind;

// A longer read is not a poll.
constexpr uint32_t kLongestPoll = 64;

}  // namespace

Ref<Access> Detector::issue(Processor& processor, const Request& request, std::span<const Node> targets) {
    const noc::Transfer& transfer = request.transfer;
    Thread& thread = threads_[processor.thread];
    const bool adds = transfer.op == noc::Op::Atomic, signals = !request.is_read() && transfer.bytes <= kUnitBytes;
    if (!request.is_read())
        if (auto fault = std::exchange(thread.if_data_follows, std::nullopt); fault && !signals)
            fail(world_, std::move(*fault));

    const Ref<Access> access = thread.begin(request.is_read() ? Kind::kRead : Kind::kSend, place_of(processor));
    access->noc = transfer.noc;
    access->trid = request.trid;
    access->posted = transfer.posted;
    if (signals) thread.signal(access->place);
    if (!adds) thread.last_work = access->begun.epoch;
    access->last_work = thread.last_work;
    if (request.has_buffer()) access->range = request.local_range();

    if (request.is_read()) {
        access->polls = transfer.bytes <= kLongestPoll && processor.next().polls;
        // A read follows the writes ahead of it. If the thread has sent none, there is no route to join.
        if (const auto route = routes_.find(request.route(thread.core, targets[0])); route != routes_.end())
            access->join_route(route->second);
        thread.leave_open(access, NocPort::stage(kReads));
        return access;
    }
    std::vector<Access::Landing> landings;
    landings.reserve(targets.size());
    for (const Node target : targets) {
        const Ref<Access> landing(new Access(*access));
        landing->kind = adds ? Kind::kAdd : Kind::kLand;
        landing->range = request.remote_range();
        landing->join_route(routes_[request.route(thread.core, target)]);
        if (!transfer.posted) thread.leave_open(landing, NocPort::stage(adds ? kAtomicsAcked : kWritesAcked));
        landings.push_back({target, landing});
    }
    access->landings = std::move(landings);
    if (request.has_buffer()) {
        if (transfer.bytes == sizeof access->value) access->value = processor.l1->word(request.local);
        thread.leave_open(access, NocPort::stage(transfer.posted ? kPostedWritesSent : kWritesSent));
    }
    return access;
}

void Detector::read_source(const Ref<Access>& access, Node node, Range range) {
    if (!node.dram) follow_trail(world_.cores[node.index]);
    const bool polls =
        access->kind == Kind::kRead && range.size() <= kLongestPoll && (access->polls || has_flag(node, range));
    if (!polls) return void(access->junk = read(node, range, access));
    follow_trail(world_.cores[access->thread->core]);
    for (uint32_t word = range.start & ~3u; word < range.end; word += 4)
        look(*access->thread, access->place, node, {word, word + 4}, std::nullopt);
}

void Detector::land(const Ref<Access>& access, Node node, Range range, const uint8_t* data) {
    if (!node.dram) follow_trail(world_.cores[node.index]);
    const Ref<Access>& write = access->kind == Kind::kRead
                                   ? access
                                   : std::ranges::find(access->landings, node, &Access::Landing::node)->access;
    write->junk = access->junk;
    if (write->junk && world_.memories.holds_tensor(node, range.start)) unwritten_.note_use();
    const bool loops_back =
        access->kind == Kind::kSend && node == Node{false, access->thread->core} && range == access->range;
    this->write(node, range, write, {data, loops_back ? Bytes::Change::kOwn : Bytes::Change::kCompare});
}

void Detector::barrier(Processor& processor, uint32_t noc, uint32_t pending, uint32_t trid) {
    Thread& thread = threads_[processor.thread];
    const Epoch last_work = thread.last_work;
    const Stamp now = thread.start_learning();
    const auto is_covered = [trid](const Ref<Access>& access) {
        return trid == abi::kAnyTrid || trid % kTrids == access->trid;
    };
    const bool only_flushes = !(pending & kWritesAcked);
    if (!only_flushes) pending |= kWritesSent;
    bool ended_any = false;
    for (int stage = 0; stage < Thread::kStages; ++stage) {
        if (!(pending >> stage & 1)) continue;
        ended_any |= std::erase_if(thread.open[noc][stage].accesses, [&](const Ref<Access>& access) {
                         if (!is_covered(access)) return false;
                         access->witness(now);
                         access->witness_those_ahead(now, thread.clock);
                         if (access->kind != Kind::kSend)
                             thread.last_round_trip = std::max(thread.last_round_trip, access->begun.epoch);
                         if (access->kind == Kind::kSend && (only_flushes || access->posted))
                             for (const Access::Landing& landing : access->landings)
                                 landing.access->flushed_at = place_of(processor);
                         return true;
                     }) > 0;
    }
    if (!ended_any) thread.last_work = last_work;
}

const Access* Detector::still_open(const Thread& owner, int stage, Range range, const Clock& clock) const {
    for (const auto& port : owner.open)
        for (const Ref<Access>& access : port[stage].accesses)
            if (access->range.overlaps(range) && !access->is_known(clock)) return &*access;
    return nullptr;
}

void Detector::fail_in_flight(const Access& add) const {
    fail(world_, {{site_of(add),
                   "ends with this increment in flight, so it can land in the next launch. Call "
                   "noc_async_atomic_barrier() first: a write barrier does not wait for it"},
                  Check::InFlight});
}

// A kernel's end has no line of its own, so these name the request's.
void Detector::check_nothing_in_flight(const Processor& processor) {
    const Thread& thread = threads_[processor.thread];
    for (const uint32_t pending : {kReads, kWritesSent, kPostedWritesSent})
        if (const Access* open = still_open(thread, NocPort::stage(pending), {0, UINT32_MAX}, thread.clock);
            open && applies(world_, Check::InFlight, site_of(*open)))
            fail(world_, {{site_of(*open), text("ends with this ", pending == kReads ? "read" : "write", " of ",
                                                count(open->range.size(), "byte"), " at ",
                                                describe(world_, *processor.core, open->range.start),
                                                " in flight. Call ", barrier_for(*open), " first")},
                          Check::InFlight});
    for (int noc = 0; noc < Thread::kNocs; ++noc) {
        const int stage = NocPort::stage(kAtomicsAcked);
        for (const Ref<Access>& add : thread.open[noc][stage].accesses) {
            const bool answered = add->is_known(thread.clock);
            // After a later request has been there and back, only bad luck leaves the increment on its way.
            if (!answered && add->begun.epoch > thread.last_round_trip &&
                applies(world_, Check::InFlight, site_of(*add))) {
                // The same holds in a ring, where the sender goes on to wait and the receiver needs the increment.
                if (add->begun.epoch > thread.last_wait) fail_in_flight(*add);
                left_to_receivers_.push_back(add);
            }
            if (!answered || processor.now.ports[noc].pending[stage].all)
                note(
                    world_, Check::InFlight, site_of(*add),
                    "ends without waiting for this increment's acknowledgement. Call noc_async_atomic_barrier() first");
        }
    }
}

}  // namespace xbench::races
