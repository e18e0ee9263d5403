#include "machine/transfers.h"

#include <cstring>
#include <tuple>

#include "checks/requests.h"
#include "races/detector.h"

namespace xbench {
namespace {

using namespace abi::pending;
using Kind = noc::Event::Kind;

// The abi::pending bits that a request holds up until its source is read, and until it is done.
uint32_t pending_until_sent(const noc::Transfer& transfer) {
    if (transfer.op == noc::Op::Read || transfer.op == noc::Op::Atomic) return 0;
    return transfer.posted ? kPostedWritesSent : kWritesSent;
}

uint32_t pending_until_done(const noc::Transfer& transfer) {
    if (transfer.op == noc::Op::Read) return kReads;
    if (transfer.posted) return 0;
    return transfer.op == noc::Op::Atomic ? kAtomicsAcked : kWritesAcked;
}

uint32_t with_bytes(uint32_t word, uint32_t value, uint8_t byte_enables) {
    uint32_t mask = 0;
    for (int byte = 0; byte < 4; ++byte)
        if (byte_enables >> byte & 1) mask |= 0xFFu << 8 * byte;
    return (word & ~mask) | (value & mask);
}

void add_pending(NocPort& port, uint32_t bits, uint32_t trid, int32_t change) {
    for (; bits; bits &= bits - 1) port.pending[NocPort::stage(bits)].add(trid, change);
}

}  // namespace

bool barrier_holds(const Processor& processor, const uint32_t* args) {
    const NocPort& port = processor.now.ports[args[4] & abi::options::kNocMask];
    const uint32_t bits = args[0], trid = args[1];
    for (int stage = 0; stage < NocPort::kStages; ++stage)
        if (bits >> stage & 1 && port.pending[stage].of(trid)) return false;
    return !(bits & kWritesAcked && port.missing_write_acks) && !(bits & kAtomicsAcked && port.missing_atomic_acks);
}

void Transfers::reset(Shake* shake) {
    shake_ = shake;
    put_off_.clear();
    flights_.clear();
    free_tags_.clear();
    changing_ = 0;
}

void Transfers::start(Processor& processor, abi::Trap trap) {
    const uint32_t* args = &processor.x[riscv::kA0];
    Request request = decode_request(trap, args, command_buffer(processor.now.ports, args[4]), processor.tensix->coord);
    noc::Transfer& transfer = request.transfer;
    find_targets(request);
    if (!targets_.empty() && targets_[0].dram)
        std::tie(targets_[0].index, request.offset) = world_.chip.arch.resolve(targets_[0].index, request.offset);
    if (!check_request(world_, processor, request, targets_)) return;

    NocPort& port = processor.now.ports[transfer.noc];
    port.chain.reset();
    if (transfer.multicast) {
        if (transfer.linked) port.chain = {processor.site(), request.corners};
        if (!transfer.posted)
            (transfer.op == noc::Op::Atomic ? port.missing_atomic_acks : port.missing_write_acks) +=
                request.num_dests - targets_.size();
    }
    if (transfer.op == noc::Op::InlineWrite && !world_.chip.arch.is_wormhole()) write_as_blackhole(processor, request);
    add_pending(port, pending_until_sent(transfer) | pending_until_done(transfer), request.trid, +1);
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
    if (far.dram) transfer.bank = far.index;
    flights_[transfer.tag] = {
        request, &processor, far,
        world_.races ? world_.races->issue(processor, request, targets_) : races::Ref<races::Access>()};
    if (const auto& path = world_.journal.path)
        flights_[transfer.tag].cause =
            std::make_shared<profile::Cause>(profile::Cause{path->cause().chain, processor.site(), far.dram});
    world_.network.issue(transfer, processor.time);
    world_.scheduler.block(processor, Wait::kIssue);
}

void Transfers::find_targets(const Request& request) {
    const noc::Transfer& transfer = request.transfer;
    targets_.clear();
    if (transfer.multicast) {
        for (const noc::Coord core : world_.network.destinations(transfer))
            targets_.push_back(*world_.memories.node_at(core));
    } else if (const auto node = world_.memories.node_at(transfer.peer)) {
        targets_.push_back(*node);
    }
}

// It sends the word from L1, through the command buffer of ordinary writes.
void Transfers::write_as_blackhole(Processor& processor, Request& request) {
    if (request.truly_inline) return;
    request.byte_enables = 0xF;
    auto& buffers = processor.now.ports[request.transfer.noc].buffers;
    buffers[static_cast<size_t>(abi::CommandBuffer::kWrite)].overwritten_at = processor.site();
}

void Transfers::count_bytes(const Request& request) {
    Journal::Traffic& traffic = world_.journal.traffic;
    const uint32_t bytes = request.transfer.bytes;
    if (request.transfer.multicast)
        traffic.multicast += bytes;
    else if (targets_[0].dram)
        (request.is_read() ? traffic.dram_read : traffic.dram_write) += bytes;
    else
        (request.is_read() ? traffic.l1_read : traffic.l1_write) += bytes;
}

uint32_t Transfers::handle(const noc::Event& event) {
    if (!shake_ || event.kind == Kind::Issued) return act_on(event);
    noc::Event& later = put_off_[++put_off_count_] = event;
    later.time = shaken_time(flights_[event.tag], event);
    world_.scheduler.put_off(put_off_count_, later.time);
    return 0;
}

uint32_t Transfers::handle_put_off(uint32_t number) { return act_on(put_off_.extract(number).mapped()); }

// A read is served, and a write lands, behind the writes that are ahead of it on its route.
Cycle Transfers::shaken_time(Flight& flight, const noc::Event& event) {
    const Request& request = flight.request;
    const uint32_t core = flight.processor->tensix->core;
    Cycle time;
    if (event.kind == Kind::SourceRead)
        time = flight.sent = request.is_read() ? shake_->arrival(request.route(core, flight.far), event.time)
                                               : event.time + shake_->stray_delay();
    else if (event.kind == Kind::Delivered && !request.is_read())
        time = shake_->arrival(request.route(core, destination(flight, event)), std::max(event.time, flight.sent));
    else
        time = std::max(event.time, flight.latest) + shake_->stray_delay();
    flight.latest = std::max(flight.latest, time);
    return time;
}

Node Transfers::destination(const Flight& flight, const noc::Event& event) const {
    if (flight.request.is_read()) return {false, flight.processor->tensix->core};
    return flight.request.transfer.multicast ? *world_.memories.node_at(event.core) : flight.far;
}

uint32_t Transfers::act_on(const noc::Event& event) {
    Flight& flight = flights_[event.tag];
    const noc::Transfer& transfer = flight.request.transfer;
    if (flight.cause) world_.journal.path->set_cause(*flight.cause);
    switch (event.kind) {
        case Kind::Issued:
            world_.scheduler.wake(*flight.processor, event.time);
            return 0;
        case Kind::SourceRead:
            read_source(flight);
            settle(flight, pending_until_sent(transfer), event.time);
            return transfer.bytes;
        case Kind::Delivered:
            deliver(flight, event);
            return transfer.bytes;
        case Kind::Done:
            --flight.processor->now.in_flight;
            changing_ -= !flight.request.is_read();
            settle(flight, pending_until_done(transfer), event.time);
            if (flight.payload) spare_payloads_.push_back(std::move(*flight.payload));
            flight.access = {};
            free_tags_.push_back(event.tag);
            return 0;
    }
    return 0;
}

void Transfers::read_source(Flight& flight) {
    const Request& request = flight.request;
    if (flight.payload || !request.has_buffer()) return;
    flight.payload.emplace();
    if (!spare_payloads_.empty()) {
        flight.payload = std::move(spare_payloads_.back());
        spare_payloads_.pop_back();
    }
    const Node node = request.is_read() ? flight.far : Node{false, flight.processor->tensix->core};
    const Range range = request.is_read() ? request.remote_range() : request.local_range();
    if (world_.races && range.size()) world_.races->read_source(flight.access, node, range);
    const uint8_t* source = world_.memories.at(node, range);
    flight.payload->assign(source, source + request.transfer.bytes);
}

void Transfers::deliver(Flight& flight, const noc::Event& event) {
    const Request& request = flight.request;
    const Node node = destination(flight, event);
    const Range range = request.is_read() ? request.local_range() : request.remote_range();
    if (!range.size()) return;
    read_source(flight);
    uint8_t* memory = world_.memories.at(node, range);
    uint32_t word = 0;
    if (!request.has_buffer()) {
        std::memcpy(&word, memory, sizeof word);
        word = request.transfer.op == noc::Op::Atomic ? word + request.local
                                                      : with_bytes(word, request.local, request.byte_enables);
    }
    const uint8_t* data = request.has_buffer() ? flight.payload->data() : reinterpret_cast<const uint8_t*>(&word);
    if (world_.races) world_.races->land(flight.access, node, range, data);
    if (node.dram) rewind_.keep(node, range);
    std::memcpy(memory, data, range.size());
    if (!node.dram) world_.scheduler.l1_changed(world_.tensixes[node.index], range, event.time);
}

void Transfers::settle(const Flight& flight, uint32_t pending_bits, Cycle time) {
    if (!pending_bits) return;
    Processor& processor = *flight.processor;
    add_pending(processor.now.ports[flight.request.transfer.noc], pending_bits, flight.request.trid, -1);
    const bool at_barrier = processor.waits_for(Wait::kReadBarrier) || processor.waits_for(Wait::kWriteBarrier);
    if (at_barrier ? barrier_holds(processor, &processor.x[riscv::kA0]) : processor.waits_for(Wait::kPolling))
        world_.scheduler.wake(processor, time);
}

}  // namespace xbench
