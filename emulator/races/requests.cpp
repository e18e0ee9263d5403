// The detector's part that follows NoC requests.
#include <algorithm>

#include "base/text.h"
#include "races/detector.h"
#include "races/report.h"

namespace xbench::races {
namespace {

using enum Stage;
using Kind = Access::Kind;

// A longer read is not a poll.
constexpr uint32_t kLongestPoll = 64;

// All the packets of a call are known by the first's place, so that it gets one finding.
Ref<Access> begin_packet(Thread& thread, Kind kind, Place place, uint32_t bytes) {
    Thread::LongTransfer& call = thread.long_transfer;
    const uint32_t call_bytes = std::max(call.bytes_left, bytes);
    place = call.place.value_or(place);
    call = {call_bytes - bytes, call_bytes > bytes ? std::optional(place) : std::nullopt};
    return thread.begin(kind, place, call_bytes);
}

// The end of a request shows that the linked multicasts ahead of it have left.
void see_linked_ahead(Thread& thread, const Access& ended, Stamp now) {
    if (!std::exchange(thread.has_linked[ended.noc], false)) return;
    for (const Stage sent : {kWritesSent, kPostedWritesSent})
        std::erase_if(thread.open_at(ended.noc, sent).accesses, [&](const Ref<Access>& send) {
            if (send->holds_back(ended)) return send->witness(now), true;
            thread.has_linked[ended.noc] |= send->linked;
            return false;
        });
}

}  // namespace

void Detector::sends(Processor& processor, const Request& request, std::span<const Node> targets) {
    const uint32_t tag = request.transfer.tag;
    if (tag >= flights_.size()) flights_.resize(tag + 1);
    flights_[tag] = issue(processor, request, targets);
}

Ref<Access> Detector::issue(Processor& processor, const Request& request, std::span<const Node> targets) {
    const noc::Transfer& transfer = request.transfer;
    Thread& thread = thread_of(processor);
    const bool adds = transfer.op == noc::Op::Atomic, signals = !request.is_read() && transfer.bytes <= kUnitBytes;
    if (!request.is_read())
        if (auto fault = std::exchange(thread.if_data_follows, std::nullopt); fault && !signals)
            judge_.fail(std::move(*fault));

    const Ref<Access> access =
        begin_packet(thread, request.is_read() ? Kind::kRead : Kind::kSend, place_of(processor.site()), transfer.bytes);
    access->noc = transfer.noc;
    access->trid = request.trid;
    access->posted = transfer.posted;
    access->multicast = transfer.multicast;
    access->linked = transfer.multicast && transfer.linked;
    thread.has_linked[transfer.noc] |= access->linked;
    if (signals) thread.signal(access->place());
    if (!adds) thread.last_work = access->begun.epoch;
    if (adds) last_increment_ = processor.site();
    access->last_work = thread.last_work;
    // Blackhole sends an inline write from a word of the firmware's, which the API looks after.
    const bool has_buffer =
        request.has_buffer() && (request.is_read() || !world_.firmware_memory.is_scratch(request.local));
    if (has_buffer) access->range = request.local_range();
    access->slides_down = has_buffer && !transfer.multicast && targets[0] == Node{false, thread.core} &&
                          (request.is_read() ? request.local < request.offset : request.offset < request.local);

    if (request.is_read()) {
        access->polls = transfer.bytes <= kLongestPoll && processor.next().polls;
        // A read follows the writes ahead of it. If the thread has sent none, there is no route to join.
        if (const auto route = routes_.find(request.route(thread.core, targets[0])); route != routes_.end())
            access->join_route(route->second);
        thread.leave_open(access, kReads);
        return access;
    }
    Ref<Access> first, *last = &first;
    for (const Node target : targets) {
        const Ref<Access>& landing = *last = Ref(new Access(*access));
        landing->kind = adds ? Kind::kAdd : Kind::kLand;
        landing->range = request.remote_range();
        landing->lands_in_dram = target.dram, landing->node_index = target.index;
        landing->join_route(routes_[request.route(thread.core, target)]);
        if (!transfer.posted) thread.leave_open(landing, adds ? kAtomicsAcked : kWritesAcked);
        last = &landing->landing;
    }
    access->landing = std::move(first);
    if (has_buffer) {
        if (transfer.bytes == sizeof access->value) access->value = processor.l1->word(request.local);
        thread.leave_open(access, transfer.posted ? kPostedWritesSent : kWritesSent);
    }
    return access;
}

void Detector::reads_source(uint32_t tag, Node node, Range range) {
    if (!node.dram && world_.firmware_memory.is_scratch(range.start)) return;
    const Ref<Access>& access = flights_[tag];
    // Whether bytes outside the tensor matter is asked anyway, so it is no race if a neighbour's change.
    if (access->kind == Kind::kRead) {
        const Range stray = strays_.part_of({access->thread().core, access->range.start, node, range});
        range = stray.end == range.end ? Range{range.start, stray.start} : Range{stray.end, range.end};
        if (!range.size()) return;
    }
    const bool polls =
        access->kind == Kind::kRead && range.size() <= kLongestPoll && (access->polls || has_flag(node, range));
    if (!polls) return void(access->junk = read(node, range, access));
    world_.hand_in_trail(world_.cores[access->thread().core]);
    for (uint32_t word = range.start & ~3u; word < range.end; word += 4)
        look(access->thread(), access->place(), node, {word, word + 4}, std::nullopt);
}

void Detector::lands(uint32_t tag, Node node, Range range, const uint8_t* data) {
    const Ref<Access>& access = flights_[tag];
    const Ref<Access> write(access->kind == Kind::kRead ? access.get() : access->landing_on(node));
    write->junk = access->junk;
    if (write->junk && world_.memories.holds_tensor(node, range.start)) unwritten_.note_use();
    const bool loops_back =
        access->kind == Kind::kSend && node == Node{false, access->thread().core} && range == access->range;
    this->write(node, range, write, {data, loops_back ? Bytes::Change::kOwn : Bytes::Change::kCompare});
}

void Detector::passes_barrier(Processor& processor, uint32_t noc, Niu::Count count) {
    Thread& thread = thread_of(processor);
    const Epoch last_work = thread.last_work;
    const Stamp now = thread.start_learning();
    const auto is_covered = [&](const Ref<Access>& access) {
        return count.trid == kAnyTrid || count.trid == access->trid;
    };
    const bool only_flushes = !(count.stages & only(kWritesAcked));
    const Stages stages = count.stages | (only_flushes ? 0 : only(kWritesSent));
    Ref<Access> newest;
    // Those that shared a setting go on sharing one.
    Ref<Setting> unflushed, flushed;
    const auto flush = [&](Access& landing) {
        if (landing.setting == unflushed) return void(landing.setting = flushed);
        unflushed = landing.setting;
        landing.own_setting().flushed_at = place_of(processor.site());
        flushed = landing.setting;
    };
    for (int stage = 0; stage < kStages; ++stage) {
        if (!(stages >> stage & 1)) continue;
        std::erase_if(thread.open[noc][stage].accesses, [&](const Ref<Access>& access) {
            if (!is_covered(access)) return false;
            access->witness(now);
            access->witness_those_ahead(now, thread.clock);
            see_own_copy(*access, now);
            if (access->kind != Kind::kSend)
                thread.last_round_trip = std::max(thread.last_round_trip, access->begun.epoch);
            if (access->kind == Kind::kSend && (only_flushes || access->posted))
                for (Access& landing : access->landings()) flush(landing);
            if (!newest || access->begun.epoch > newest->begun.epoch) newest = access;
            return true;
        });
    }
    if (newest) return see_linked_ahead(thread, *newest, now);
    thread.last_work = last_work;
}

// A multicast's own copy goes through no link. So a flag that has left has landed there, behind the data.
void Detector::see_own_copy(const Access& send, Stamp now) {
    if (send.kind != Kind::kSend || !send.landing || !send.landing->landing || !send.is_one_unit()) return;
    Access* own = send.landing_on({false, send.thread().core});
    if (!own) return;
    own->witness(now);
    own->witness_those_ahead(now, send.thread().clock);
}

// A kernel's end has no line of its own, so this names the request's.
void Detector::fail_in_flight(const Access& request) const {
    const std::string what =
        request.kind == Kind::kAdd
            ? "increment in flight, so it can land in the next launch\nCall noc_async_atomic_barrier() first: a write "
              "barrier does not wait for it"
            : text(request.kind == Kind::kRead ? "read" : "write", " of ", count(request.setting->call_bytes, "byte"),
                   " at ", describe(world_, world_.cores[request.thread().core], request.range.start),
                   " in flight\nCall ", barrier_for(request), " first");
    judge_.fail(Check::InFlight, site_of(request), "ends with this " + what);
}

void Detector::ends(Processor& processor) {
    Thread& thread = thread_of(processor);
    for (const Stage stage : {kReads, kWritesSent, kPostedWritesSent})
        for (uint32_t noc = 0; noc < abi::kNocs; ++noc)
            for (const Ref<Access>& open : thread.open_at(noc, stage).accesses) {
                if (!open->range.size() || open->is_known(thread.clock) ||
                    !judge_.applies(Check::InFlight, site_of(*open)))
                    continue;
                // A write that its receiver waits for has left before the launch is over.
                if (stage == kReads || open->landing->lands_in_dram) fail_in_flight(*open);
                left_to_receivers_.push_back(open);
            }
    for (uint32_t noc = 0; noc < abi::kNocs; ++noc) {
        for (const Ref<Access>& add : thread.open_at(noc, kAtomicsAcked).accesses) {
            const bool answered = add->is_known(thread.clock);
            // After a later request has been there and back, only bad luck leaves the increment on its way.
            if (!answered && add->begun.epoch > thread.last_round_trip &&
                judge_.applies(Check::InFlight, site_of(*add))) {
                // The same holds in a ring, where the sender goes on to wait and the receiver needs the increment.
                if (add->begun.epoch > thread.last_wait) fail_in_flight(*add);
                left_to_receivers_.push_back(add);
            }
            if (!answered || processor.core->nius[noc].pending({only(kAtomicsAcked), kAnyTrid}))
                judge_.note(
                    Check::InFlight, site_of(*add),
                    "ends without waiting for this increment's acknowledgement\nCall noc_async_atomic_barrier() first");
        }
    }
}

}  // namespace xbench::races
