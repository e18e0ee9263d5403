#include "machine/transfers.h"

#include <cstring>
#include <tuple>

#include "checks/requests.h"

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

void Transfers::reset() {
    flights_.clear();
    free_tags_.clear();
    serial_ = changing_ = 0;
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
    if (transfer.op == noc::Op::Atomic && !transfer.posted) port.unawaited_atomic = processor.site();
    add_pending(port, pending_until_sent(transfer) | pending_until_done(transfer), request.trid, +1);
    ++serial_;
    ++processor.now.in_flight;
    changing_ += !request.is_read();
    claim(processor, request);
    count_bytes(request);

    if (free_tags_.empty()) {
        free_tags_.push_back(flights_.size());
        flights_.emplace_back();
    }
    transfer.tag = free_tags_.back();
    free_tags_.pop_back();
    const Node far = transfer.multicast ? Node{} : targets_[0];
    if (far.dram) transfer.bank = far.index;
    flights_[transfer.tag] = {request, &processor, far, serial_, std::nullopt};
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

void Transfers::claim(Processor& processor, const Request& request) {
    const Checks& checks = world_.checks;
    if (!request.has_buffer() || !request.transfer.bytes) return;
    if (!checks[Check::ReadBarrier] && !checks[Check::WriteSource] && !checks[Check::InFlight]) return;
    const auto add = [&](Range range, Claim::Role role, uint32_t ended_by) {
        processor.tensix->claims.add(
            {&processor, request.transfer.noc, request.is_read()},
            {range, role, request.trid, static_cast<uint8_t>(ended_by), serial_, processor.site()});
    };
    if (request.is_read()) {
        add(request.local_range(), Claim::Role::kDestination, kReads);
        if (targets_[0] == Node{false, processor.tensix->core})
            add(request.remote_range(), Claim::Role::kSource, kReads);
    } else {
        add(request.local_range(), Claim::Role::kSource,
            pending_until_sent(request.transfer) | pending_until_done(request.transfer));
    }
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
    Flight& flight = flights_[event.tag];
    const noc::Transfer& transfer = flight.request.transfer;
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
    const uint8_t* source = request.is_read() ? world_.memories.at(flight.far, request.remote_range())
                                              : flight.processor->l1->bytes + request.local;
    flight.payload->assign(source, source + request.transfer.bytes);
}

void Transfers::deliver(Flight& flight, const noc::Event& event) {
    const Request& request = flight.request;
    const noc::Transfer& transfer = request.transfer;
    Tensix& home = *flight.processor->tensix;
    const Node node = request.is_read()    ? Node{false, home.core}
                      : transfer.multicast ? *world_.memories.node_at(event.core)
                                           : flight.far;
    const Range range = request.is_read() ? request.local_range() : request.remote_range();
    read_source(flight);
    uint8_t* destination = world_.memories.at(node, range);
    if (request.has_buffer()) {
        std::copy(flight.payload->begin(), flight.payload->end(), destination);
        home.claims.note_delivery({flight.processor, transfer.noc, request.is_read()}, flight.serial);
    } else if (transfer.op == noc::Op::Atomic) {
        uint32_t value;
        std::memcpy(&value, destination, sizeof value);
        value += request.local;
        std::memcpy(destination, &value, sizeof value);
    } else {
        for (int byte = 0; byte < 4; ++byte)
            if (request.byte_enables >> byte & 1) destination[byte] = request.local >> 8 * byte;
    }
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
