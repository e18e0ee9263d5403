// The interfaces: they turn calls into packets, answer requests, and report what becomes of each transfer.
#include "noc/network.h"

#include <utility>

#include "noc/memories.h"
#include "noc/multicast.h"
#include "noc/unicast.h"

namespace xbench::noc {
namespace {

constexpr int kCommandBuffers = 4;
constexpr int kChannels = kRequestClasses + kMulticastLanes;

struct Call {
    Transfer transfer;
    const Tree* tree;  // of a multicast
    Node issuer, peer;
    uint32_t unsubmitted;                      // bytes
    uint32_t unread, undelivered, unfinished;  // packets
    Id next;
};

struct Packet {
    enum class Role : uint8_t { Request, ReadData, Acknowledgement };
    Id call;
    Role role;
    bool last;  // of its call
    Node from;
    uint32_t address, bytes;
    uint32_t unreached;  // a multicast's leaves
    Id next;
};

struct Interface {
    // It holds one packet's command at a time.
    struct CommandBuffer {
        bool full = false;
        Queue calls;
    };
    std::array<CommandBuffer, kCommandBuffers> buffers;
    Queue commands;  // they get their channels in order
    std::array<bool, kChannels> sending{};
};

}  // namespace

class Network::Model final : Unicasts::Tiles, Multicasts::Senders {
public:
    explicit Model(const Chip& chip) : costs(chip), torus(chip) {}

    void reset(uint32_t draw) {
        calendar.reset();
        links.clear();
        memories.reset();
        unicasts_.reset();
        multicasts.reset(draw);
        interfaces_.clear();
        calls_.clear();
        packets_.clear();
        events.clear();
        reported = 0;
    }

    void issue(Transfer transfer, Cycle time) {
        const int channel = transfer.channel;
        transfer.channel = uint8_t(!transfer.multicast           ? channel % kRequestClasses
                                   : channel < kMulticastChannel ? kMulticastChannel
                                                                 : kMulticastChannel + channel % kMulticastLanes);
        const bool carries_data = transfer.op == Op::Read || transfer.op == Op::Write;
        const uint32_t bytes = carries_data ? transfer.bytes : 0;  // any other operand rides in the header
        const uint32_t packets = bytes ? (bytes - 1) / costs.packet_bytes + 1 : 1;
        const Node issuer = torus.core_node(transfer.noc, transfer.issuer);
        const Node peer = transfer.multicast   ? issuer
                          : transfer.bank >= 0 ? torus.bank_node(transfer.noc, transfer.bank)
                                               : torus.core_node(transfer.noc, transfer.peer);
        const Tree* tree = transfer.multicast ? &multicasts.tree(transfer) : nullptr;
        calendar.add(time, Step::Kind::Call,
                     calls_.add({transfer, tree, issuer, peer, bytes, packets, packets, packets, kNone}));
    }

    void take(const Step& step) {
        switch (step.kind) {
            case Step::Kind::Route:
                return unicasts_.route(step.id);
            case Step::Kind::Forward:
                return unicasts_.wake(step.id);
            case Step::Kind::Reserve:
                return multicasts.reserve(step.id);
            case Step::Kind::Stream:
                return multicasts.stream(step.id);
            case Step::Kind::Drain:
                return multicasts.drain(step.id);
            case Step::Kind::Reach:
                return reach(step.id, step.detail);
            case Step::Kind::Call:
                return begin(step.id);
            case Step::Kind::Submit:
                return submit(step.id);
            case Step::Kind::Sent:
                return left(step.id);
            case Step::Kind::Land:
                return land(step.id);
        }
    }

    const Costs costs;
    const Torus torus;
    Calendar calendar;
    Links links{torus.nodes() * kPorts};
    Memories memories{costs, torus};
    Multicasts multicasts{costs, torus, links, calendar, *this};
    std::vector<Event> events;  // of the last step
    size_t reported = 0;

private:
    Interface::CommandBuffer& buffer_of(const Call& call) {
        return interfaces_.at(call.issuer).buffers[call.transfer.buffer];
    }

    void report(Event::Kind kind, const Call& call, Coord core) {
        events.push_back({kind, core, call.transfer.tag, calendar.now()});
    }

    void begin(Id call) {
        Interface::CommandBuffer& buffer = buffer_of(calls_[call]);
        buffer.calls.push(calls_, call);
        fill(buffer);
    }

    void fill(Interface::CommandBuffer& buffer) {
        if (buffer.full || buffer.calls.empty()) return;
        buffer.full = true;
        const Id id = buffer.calls.front;
        Call& call = calls_[id];
        const uint32_t bytes = std::min(call.unsubmitted, costs.packet_bytes);
        const uint32_t address = call.transfer.address + call.transfer.bytes - call.unsubmitted;
        call.unsubmitted -= bytes;
        const bool last = call.unsubmitted == 0;

        if (last) buffer.calls.pop(calls_);
        calendar.add(calendar.now() + (call.transfer.op == Op::Read ? costs.read_command : costs.command),
                     Step::Kind::Submit,
                     packets_.add({id, Packet::Role::Request, last, call.issuer, address, bytes, 0, kNone}));
    }

    void submit(Id packet) {
        Interface& interface = interfaces_.at(packets_[packet].from);
        interface.commands.push(packets_, packet);
        start_commands(interface);
    }

    void start_commands(Interface& interface) {
        while (!interface.commands.empty()) {
            const Call& call = calls_[packets_[interface.commands.front].call];
            const Transfer& transfer = call.transfer;
            if (std::exchange(interface.sending[transfer.channel], true)) return;
            const Id id = interface.commands.pop(packets_);
            const uint32_t flits = costs.flits(transfer.op == Op::Write ? packets_[id].bytes : 0);
            if (call.tree)
                multicasts.send(id, *call.tree, transfer.channel - kMulticastChannel, flits, transfer.linked);
            else
                unicasts_.send({id, call.issuer, call.peer, transfer.channel, flits, calendar.now(), 0});
            if (packets_[id].last) report(Event::Kind::Issued, call, transfer.issuer);
            buffer_of(call).full = false;
            fill(buffer_of(call));
        }
    }

    void sent(Id packet, double time) override {
        if (packets_[packet].role != Packet::Role::Acknowledgement) calendar.add(Cycle(time), Step::Kind::Sent, packet);
    }

    void left(Id id) override {
        Packet& packet = packets_[id];
        Call& call = calls_[packet.call];
        const bool read_data = packet.role == Packet::Role::ReadData;
        if (read_data == (call.transfer.op == Op::Read) && --call.unread == 0)
            report(Event::Kind::SourceRead, call, torus[packet.from].core);
        if (read_data) {
            memories.answered(packet.from);
            return unicasts_.resume(packet.from);
        }
        Interface& interface = interfaces_.at(call.issuer);
        interface.sending[call.transfer.channel] = false;
        if (call.tree && (packet.unreached = uint32_t(call.tree->leaves.size())) == 0) finish(id);
        start_commands(interface);
    }

    Cycle offer(const Unicasts::Piece& piece) override {
        const Packet& packet = packets_[piece.packet];
        if (packet.role != Packet::Role::Request) return calendar.now();
        if (calls_[packet.call].transfer.op == Op::Read) return memories.take_read(piece.to, calendar.now());
        return memories.take_write(
            piece.to, calendar.now(), (piece.flits - piece.first) * costs.flit_bytes,
            piece.first ? std::optional(Range{packet.address, packet.address + packet.bytes}) : std::nullopt);
    }

    void arrived(Id packet, double time) override { calendar.add(Cycle(time), Step::Kind::Land, packet); }

    void land(Id id) {
        Packet& packet = packets_[id];
        Call& call = calls_[packet.call];
        if (packet.role == Packet::Role::Acknowledgement) return finish(id);
        if (packet.role == Packet::Role::Request && call.transfer.op == Op::Read)
            return answer(id, Packet::Role::ReadData, call.peer,
                          memories.read(call.peer, calendar.now(), {packet.address, packet.address + packet.bytes}));
        const bool read_data = packet.role == Packet::Role::ReadData;
        if (--call.undelivered == 0)
            report(Event::Kind::Delivered, call, torus[read_data ? call.issuer : call.peer].core);
        if (read_data || call.transfer.posted) return finish(id);
        answer(id, Packet::Role::Acknowledgement, call.peer,
               memories.acknowledge(call.peer, calendar.now(), call.transfer.op));
    }

    void reach(Id id, uint16_t leaf_number) {
        const Packet packet = packets_[id];
        Call& call = calls_[packet.call];
        const Tree::Leaf& leaf = call.tree->leaves[leaf_number];
        if (packet.last) report(Event::Kind::Delivered, call, leaf.core);
        if (!call.transfer.posted) {
            ++call.unfinished;
            answer(packets_.add(packet), Packet::Role::Acknowledgement, leaf.node,
                   memories.acknowledge(leaf.node, calendar.now(), call.transfer.op));
        }
        if (--packets_[id].unreached == 0) finish(id);
    }

    // The request's record goes back as its answer.
    void answer(Id id, Packet::Role role, Node from, Memories::Supply supply) {
        Packet& packet = packets_[id];
        packet.role = role;
        packet.from = from;
        const uint32_t flits = costs.flits(role == Packet::Role::ReadData ? packet.bytes : 0);
        unicasts_.send({id, from, calls_[packet.call].issuer, kResponseClass, flits, supply.ready, supply.duration});
    }

    void finish(Id packet) {
        const Id id = packets_[packet].call;
        packets_.remove(packet);
        if (--calls_[id].unfinished > 0) return;
        report(Event::Kind::Done, calls_[id], calls_[id].transfer.issuer);
        calls_.remove(id);
    }

    Unicasts unicasts_{costs, torus, links, calendar, *this};
    Sparse<Interface> interfaces_{torus.nodes()};
    Pool<Call> calls_;
    Pool<Packet> packets_;
};

Network::Network(const Chip& chip) : model_(std::make_unique<Model>(chip)) {}
Network::~Network() = default;

void Network::reset(uint32_t draw) { model_->reset(draw); }

Cycle Network::backed_off() const { return model_->multicasts.backed_off(); }

void Network::issue(const Transfer& transfer, Cycle time) { model_->issue(transfer, time); }

std::optional<Event> Network::advance(Cycle limit) {
    Model& model = *model_;
    if (model.reported == model.events.size()) {
        model.events.clear();
        model.reported = 0;
        for (Step step; model.events.empty() && model.calendar.take(limit, step);) model.take(step);
    }
    if (model.events.empty() || model.calendar.now() > limit) return std::nullopt;
    return model.events[model.reported++];
}

Cycle Network::next_time() const {
    return model_->reported < model_->events.size() ? model_->calendar.now() : model_->calendar.next_time();
}

std::vector<Coord> Network::destinations(const Transfer& transfer) const {
    std::vector<Coord> cores;
    for (const Tree::Leaf& leaf : model_->multicasts.tree(transfer).leaves) cores.push_back(leaf.core);
    return cores;
}

Loads Network::loads() const {
    Loads loads{{}, model_->memories.bank_busy_cycles()};
    for (LinkId id = 0; id < model_->torus.nodes() * kPorts; ++id) {
        const Link* link = model_->links.if_used(id);
        if (!link || link->busy_cycles() == 0) continue;
        const Torus::Router& router = model_->torus[node_of(id)];
        loads.links.push_back(
            {router.noc, {router.at[kAlongX], router.at[kAlongY]}, "xyoi"[port_of(id)], link->busy_cycles()});
    }
    return loads;
}

}  // namespace xbench::noc
