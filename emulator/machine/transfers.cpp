#include "machine/transfers.h"

#include <cstring>
#include <tuple>

namespace xbench {
namespace {

using enum Stage;
using Kind = noc::Event::Kind;

// What a request holds up until its source is read, and until it is done.
Stages pending_until_sent(const noc::Transfer& transfer) {
    if (transfer.op == noc::Op::Read || transfer.op == noc::Op::Atomic) return 0;
    return only(transfer.posted ? kPostedWritesSent : kWritesSent);
}

Stages pending_until_done(const noc::Transfer& transfer) {
    if (transfer.posted) return 0;
    return only(transfer.op == noc::Op::Read ? kReads : transfer.op == noc::Op::Atomic ? kAtomicsAcked : kWritesAcked);
}

// Makes it part of a large positive number in any format.
void garble(uint8_t& byte) { byte = byte == 0x71 ? 0x70 : 0x71; }

}  // namespace

void Transfers::reset() {
    put_off_.clear();
    flights_.clear();
    free_tags_.clear();
    linked_.clear();
    changing_ = 0;
}

void Transfers::start(Processor& processor, Request request, Cycle time) {
    noc::Transfer& transfer = request.transfer;
    find_targets(request);
    if (!targets_.empty() && targets_[0].dram)
        std::tie(targets_[0].index, request.offset) = world_.chip.arch.resolve(targets_[0].index, request.offset);
    world_.observers.tell(&Observer::requests, processor, request, targets_);

    Niu& niu = processor.core->nius[transfer.noc];
    const uint32_t answers = transfer.multicast ? targets_.size() : 1;
    niu.begin(pending_until_sent(transfer), request.trid, 1);
    niu.begin(pending_until_done(transfer), request.trid, answers);
    if (!is_possible(request)) {
        niu.end(pending_until_sent(transfer), request.trid, 1);
        return niu.end(pending_until_done(transfer), request.trid, answers);
    }
    ++niu.buffers[transfer.buffer].held;
    ++processor.now.in_flight;
    changing_ += !request.is_read();
    count_bytes(request);

    if (free_tags_.empty()) {
        free_tags_.push_back(flights_.size());
        flights_.emplace_back();
    }
    transfer.tag = free_tags_.back();
    free_tags_.pop_back();
    const Node far = transfer.multicast ? Node{} : targets_[0];
    if (far.dram) transfer.bank = far.index, transfer.address = request.offset;
    flights_[transfer.tag] = {request, &processor, far, answers, started_++};
    if (transfer.multicast && transfer.linked) linked_[&niu].push_back(transfer.tag);
    world_.observers.tell(&Observer::sends, processor, request, targets_);
    if (world_.free.covers(processor, request)) return finish_at_once(transfer, time);
    world_.network.issue(transfer, time);
}

void Transfers::finish_at_once(const noc::Transfer& transfer, Cycle time) {
    const auto happen = [&](Kind kind, noc::Coord core = {}) {
        noc::Event event{};
        event.time = time, event.tag = transfer.tag, event.kind = kind, event.core = core;
        act_on(event);
    };
    happen(Kind::Issued);
    happen(Kind::SourceRead);
    for (const Node target : targets_)
        happen(Kind::Delivered, transfer.multicast ? world_.cores[target.index].coord : noc::Coord{});
    happen(Kind::Done);
}

void Transfers::find_targets(const Request& request) {
    const noc::Transfer& transfer = request.transfer;
    targets_.clear();
    if (transfer.multicast) {
        for (const noc::Coord corner : {transfer.peer, transfer.end})
            if (corner.x >= world_.chip.router_x.size() || corner.y >= world_.chip.router_y.size()) return;
        for (const noc::Coord core : world_.network.destinations(transfer))
            targets_.push_back(*world_.memories.node_at(core));
    } else if (const auto node = world_.memories.node_at(transfer.peer)) {
        targets_.push_back(*node);
    }
}

bool Transfers::is_possible(const Request& request) const {
    const uint32_t bytes = request.transfer.bytes;
    return !targets_.empty() && world_.memories.contains(targets_[0], request.offset, bytes) &&
           (!request.has_buffer() || world_.memories.contains({}, request.local, bytes));
}

void Transfers::count_bytes(const Request& request) {
    Journal::Traffic& traffic = world_.journal.traffic;
    const uint32_t bytes = request.transfer.bytes;
    if (FreeWork::moves_data(request)) ++(request.is_read() ? traffic.reads : traffic.writes);
    if (request.transfer.multicast)
        traffic.multicast += bytes;
    else if (targets_[0].dram)
        (request.is_read() ? traffic.dram_read : traffic.dram_write) += bytes;
    else
        (request.is_read() ? traffic.l1_read : traffic.l1_write) += bytes;
}

uint32_t Transfers::handle(const noc::Event& event) {
    if (!world_.shake || event.kind == Kind::Issued) return act_on(event);
    noc::Event& later = put_off_[++put_off_count_] = event;
    later.time = shaken_time(flights_[event.tag], event);
    world_.scheduler.put_off(put_off_count_, later.time);
    return 0;
}

uint32_t Transfers::handle_put_off(uint32_t number) { return act_on(put_off_.extract(number).mapped()); }

// A read is served, and a write lands, behind the writes that are ahead of it on its route.
Cycle Transfers::shaken_time(Flight& flight, const noc::Event& event) {
    const Request& request = flight.request;
    const uint32_t core = flight.processor->core->number;
    Cycle time;
    // A multicast's own copy goes through no link, so it is held up only before it leaves.
    if (event.kind == Kind::SourceRead && request.transfer.multicast && request.transfer.loopback)
        time = flight.sent = world_.shake->arrival(request.route(core, {false, core}), event.time);
    else if (event.kind == Kind::Delivered && request.transfer.multicast && event.core == request.transfer.issuer)
        time = std::max(event.time, flight.sent);
    else if (event.kind == Kind::SourceRead)
        time = flight.sent = request.is_read() ? world_.shake->arrival(request.route(core, flight.far), event.time)
                                               : event.time + world_.shake->stray_delay();
    else if (event.kind == Kind::Delivered && !request.is_read())
        time =
            world_.shake->arrival(request.route(core, destination(flight, event)), std::max(event.time, flight.sent));
    else
        time = std::max(event.time, flight.latest) + world_.shake->stray_delay();
    flight.latest = std::max(flight.latest, time);
    return time;
}

Node Transfers::destination(const Flight& flight, const noc::Event& event) const {
    if (flight.request.is_read()) return {false, flight.processor->core->number};
    return flight.request.transfer.multicast ? *world_.memories.node_at(event.core) : flight.far;
}

uint32_t Transfers::act_on(const noc::Event& event) {
    Flight& flight = flights_[event.tag];
    const noc::Transfer& transfer = flight.request.transfer;
    if (world_.journal.recording) world_.observers.tell(&Observer::moves, event.tag);
    if (event.kind != Kind::Issued && !linked_.empty()) read_linked_up_to(flight);
    switch (event.kind) {
        case Kind::Issued:
            free_buffer(flight, event.time);
            return 0;
        case Kind::SourceRead:
            read_source(flight);
            settle(flight, pending_until_sent(transfer), 1, event.time);
            return transfer.bytes;
        case Kind::Delivered:
            deliver(flight, event);
            return transfer.bytes;
        case Kind::Done:
            --flight.processor->now.in_flight;
            changing_ -= !flight.request.is_read();
            settle(flight, pending_until_done(transfer), flight.answers, event.time);
            if (flight.payload) spare_payloads_.push_back(std::move(*flight.payload));
            world_.observers.tell(&Observer::forgets, event.tag);
            free_tags_.push_back(event.tag);
            return 0;
    }
    return 0;
}

// On a card nothing overtakes a linked multicast on its way out, whatever the network's times or a shake say.
void Transfers::read_linked_up_to(const Flight& flight) {
    const auto found = linked_.find(&flight.processor->core->nius[flight.request.transfer.noc]);
    if (found == linked_.end()) return;
    for (auto& tags = found->second; !tags.empty() && flights_[tags.front()].number <= flight.number; tags.pop_front())
        read_source(flights_[tags.front()]);
}

void Transfers::read_source(Flight& flight) {
    const Request& request = flight.request;
    if (flight.payload || !request.has_buffer()) return;
    flight.payload.emplace();
    if (!spare_payloads_.empty()) {
        flight.payload = std::move(spare_payloads_.back());
        spare_payloads_.pop_back();
    }
    const Node node = request.is_read() ? flight.far : Node{false, flight.processor->core->number};
    const Range range = request.is_read() ? request.remote_range() : request.local_range();
    if (!node.dram) world_.hand_in_trail(world_.cores[node.index]);
    if (range.size()) world_.observers.tell(&Observer::reads_source, request.transfer.tag, node, range);
    const uint8_t* source = world_.memories.to_read(node, range);
    flight.payload->assign(source, source + request.transfer.bytes);
    if (!request.is_read()) return;
    const Range stray = world_.garbled.part_of({flight.processor->core->number, request.local, node, range});
    for (uint32_t at = stray.start; at < stray.end; ++at) garble((*flight.payload)[at - range.start]);
}

void Transfers::deliver(Flight& flight, const noc::Event& event) {
    const Request& request = flight.request;
    const Node node = destination(flight, event);
    const Range range = request.is_read() ? request.local_range() : request.remote_range();
    if (!range.size()) return;
    read_source(flight);
    uint32_t word = 0;
    if (!request.has_buffer()) {
        if (request.transfer.op == noc::Op::Atomic || ~request.mask)
            std::memcpy(&word, world_.memories.load(node, range), range.size());
        const uint32_t changed = request.local + (request.transfer.op == noc::Op::Atomic ? word : 0);
        word = (word & ~request.mask) | (changed & request.mask);
    }
    const uint8_t* data = request.has_buffer() ? flight.payload->data() : reinterpret_cast<const uint8_t*>(&word);
    if (!node.dram) world_.hand_in_trail(world_.cores[node.index]);
    world_.observers.tell(&Observer::lands, request.transfer.tag, node, range, data);
    std::memcpy(world_.memories.to_write(node, range), data, range.size());
    if (!node.dram) world_.scheduler.l1_changed(world_.cores[node.index], range, event.time);
}

void Transfers::free_buffer(const Flight& flight, Cycle time) {
    const noc::Transfer& transfer = flight.request.transfer;
    if (--flight.processor->core->nius[transfer.noc].buffers[transfer.buffer].held) return;
    for (Processor* processor : flight.processor->core->processors)
        if (processor->waits_for(Wait::kIssue)) world_.scheduler.wake(*processor, time);
}

// Two processors may share an interface.
void Transfers::settle(const Flight& flight, Stages stages, uint32_t answers, Cycle time) {
    if (!stages) return;
    Core& core = *flight.processor->core;
    core.nius[flight.request.transfer.noc].end(stages, flight.request.trid, answers);
    for (Processor* processor : core.processors) {
        bool wakes = processor->waits_for(Wait::kPolling);
        if (processor->waits_for(Wait::kReadBarrier) || processor->waits_for(Wait::kWriteBarrier)) {
            const Niu::Place place = Niu::place_of(processor->now.wait_detail, world_.wormhole);
            wakes = place.count->stages & stages && core.nius[place.noc].pending(*place.count) <= processor->now.wanted;
        }
        if (wakes) world_.scheduler.wake(*processor, time);
    }
}

}  // namespace xbench
