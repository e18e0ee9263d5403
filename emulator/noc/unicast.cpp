#include "noc/unicast.h"

#include <span>
#include <utility>

namespace xbench::noc {
namespace {

// A tile's queues are kept with the channels, as if on one more port.
constexpr Port kInTile = kPorts;
constexpr int kChannelsPerNode = (kPorts + 1) * kFirstMulticastLane;

// Shorter pieces fit silicon no better, and take more steps.
constexpr uint32_t kPieceFlits = 32;

}  // namespace

Unicasts::Unicasts(const Costs& costs, const Torus& torus, Links& links, Calendar& calendar, Tiles& tiles)
    : costs_(costs),
      torus_(torus),
      links_(links),
      calendar_(calendar),
      tiles_(tiles),
      channels_(torus.nodes() * kChannelsPerNode),
      refused_(torus.nodes()) {}

void Unicasts::reset() {
    channels_.clear();
    pieces_.clear();
    for (auto& channels : refused_) channels.clear();
}

inline Id Unicasts::channel(Node node, Port port, Lane lane) {
    return channels_.find(node * kChannelsPerNode + port * kFirstMulticastLane + lane, [&](Channel& made) {
        made.leader = Id(&made - &channels_[0]);
        made.far_end = port <= kAlongY ? torus_[node].next[port] : node;
        made.port = port;
        made.lane = lane;
        made.buffer = &in_tile_;
        if (port == kInTile) return;
        made.link = &links_.at(link_of(node, port));
        made.buffer = &made.link->buffers[made.link->buffer_count++];
    });
}

void Unicasts::send(const Departure& departure) {
    const Id id = channel(departure.from, kInTile, Lane(2 * departure.traffic_class));
    Channel& queue = channels_[id];
    if (queue.pieces.empty()) calendar_.add(departure.ready, Step::Kind::Route, id);
    const double pace = departure.duration / departure.flits;
    for (uint32_t done = 0; done < departure.flits;) {
        const uint32_t flits = std::min(departure.flits - done, kPieceFlits + (done == 0));
        queue.pieces.push(pieces_,
                          pieces_.add({departure.packet, kNone, departure.to, uint8_t(flits), done == 0,
                                       done + flits == departure.flits, 0, 0, departure.ready + Cycle(pace * done),
                                       double(departure.ready) + pace * (done + flits)}));
        done += flits;
    }
}

void Unicasts::route(Id id) {
    const Channel& buffer = channels_[id];
    if (pieces_[buffer.pieces.front].first) return ask(id);
    channels_[buffer.onward].holder = id;
    if (!channels_[buffer.onward].waking) forward(buffer.onward);
}

inline void Unicasts::ask(Id id) {
    const Channel& buffer = channels_[id];
    const Node node = buffer.far_end;
    const Port port = buffer.port == kInTile ? kFromTile : torus_.way(node, pieces_[buffer.pieces.front].to);
    // Changing lane where a ring wraps is what keeps a full ring from waiting on itself.
    const bool turns = port <= kAlongY && port != buffer.port;
    const bool wrapped = (port <= kAlongY && torus_[node].wraps[port]) || (!turns && buffer.lane % 2);
    const int traffic_class = std::min(buffer.lane / 2, kResponseClass);
    const Lane lane = Lane(2 * traffic_class + wrapped);
    const Id leader = channel(node, port, lane);
    Queue& askers = channels_[leader].askers;
    askers.push(channels_, id);
    if (!channels_[leader].waking) forward(leader);
    if (askers.empty() || traffic_class != kResponseClass || port == kFromTile) return;
    const Id buddy = channel(node, port, lane + 2);
    channels_[buddy].leader = leader;
    if (!channels_[buddy].waking) forward(buddy);
}

void Unicasts::wake(Id id) {
    channels_[id].waking = false;
    forward(id);
}

inline void Unicasts::wake_at(Id id, Cycle time) {
    if (std::exchange(channels_[id].waking, true)) return;
    calendar_.add(time, Step::Kind::Forward, id);
}

void Unicasts::resume(Node node) {
    for (Id id : refused_[node]) {
        channels_[id].stalled = false;
        wake_at(id, calendar_.now());
    }
    refused_[node].clear();
}

inline void Unicasts::forward(Id id) {
    Channel& channel = channels_[id];
    Queue& askers = channels_[channel.leader].askers;
    const Id from = channel.held ? channel.holder : askers.front;
    if (channel.stalled || from == kNone) return;
    // Finish times keep their fractions, so work that starts within this cycle starts now.
    Cycle start = int64_t(std::max(channel.ready, channel.link->finish(channel.lane)));
    if (start <= calendar_.now() && channel.port == kToTile)
        start = tiles_.offer(pieces_[channels_[from].pieces.front]);
    if (start == kNever) {
        channel.stalled = true;
        refused_[channel.far_end].push_back(id);
    } else if (start > calendar_.now()) {
        wake_at(id, start);
    } else if (channel.buffer->room = room(channel); channel.buffer->flits >= channel.buffer->room) {
        channel.stalled = true;
    } else {
        if (!channel.held) askers.pop(channels_);
        channel.holder = kNone;
        channels_[from].onward = id;
        move(from, id);
    }
}

// A channel has one flit of buffer to itself. The rest comes from a pool, of which the link's other channels keep what
// their waiting flits have taken.
inline uint32_t Unicasts::room(const Channel& channel) {
    int free = costs_.pool_flits;
    for (const Link::Buffer& other : std::span(channel.link->buffers.data(), channel.link->buffer_count)) {
        const bool keeps = (&other != channel.buffer) & (other.flits != 0) & (other.waits_after < calendar_.now());
        free -= keeps * (std::min(other.flits, other.room) - 1);
    }
    return std::clamp<int>(1 + free, 1, costs_.buffer_flits);
}

inline void Unicasts::vacate(Id id, uint32_t flits) {
    Channel& channel = channels_[id];
    channel.buffer->flits -= flits;
    if (!channel.stalled || channel.buffer->flits >= costs_.buffer_flits) return;
    channel.stalled = false;
    wake_at(id, calendar_.now() + costs_.credit);
}

inline void Unicasts::move(Id from, Id through) {
    Channel &buffer = channels_[from], &channel = channels_[through];
    const Cycle now = calendar_.now();
    const uint32_t room = channel.buffer->room;
    const Id id = buffer.pieces.pop(pieces_);
    Piece& piece = pieces_[id];
    double done = channel.link->occupy(channel.lane, double(int64_t(now)), piece.flits * costs_.flit);
    // Short of buffer, a channel sends only as many flits as it has room for in each round trip of the hop.
    if (room < costs_.buffer_flits) done = std::max(done, int64_t(now) + 2.0 * costs_.hop * piece.flits / room);
    const double sent = std::max(piece.tail, done);
    const Cycle latency = channel.port <= kAlongY ? costs_.hop : costs_.tile_hop;
    piece.head = now + latency;
    piece.tail = sent + double(int64_t(latency));

    const int buffered = piece.flits - piece.overhang, excess = piece.flits - piece.first - int(costs_.buffer_flits);
    if (piece.overhang) vacate(piece.behind, piece.overhang);
    piece.overhang = channel.port == kToTile ? 0 : std::clamp(excess, 0, buffered);
    piece.behind = from;
    buffer.buffer->waits_after = buffer.pieces.empty() ? 0 : pieces_[buffer.pieces.front].head;
    if (!buffer.pieces.empty())
        calendar_.add(std::max(buffer.buffer->waits_after, now + piece.flits), Step::Kind::Route, from);
    vacate(from, buffered - piece.overhang);

    channel.held = !piece.last;
    const bool header_only = piece.first && piece.flits == 1;
    channel.ready = piece.last && !header_only ? done + costs_.packet_gap : done;
    if (piece.last && !channels_[channel.leader].askers.empty()) wake_at(through, int64_t(channel.ready));
    if (channel.port == kToTile) {
        if (piece.last) tiles_.arrived(piece.packet, piece.tail);
        pieces_.remove(id);
        return;
    }
    if (channel.pieces.empty()) calendar_.add(channel.buffer->waits_after = piece.head, Step::Kind::Route, through);
    channel.pieces.push(pieces_, id);
    channel.buffer->flits += piece.flits - piece.overhang;
    if (channel.port == kFromTile && piece.last) tiles_.sent(piece.packet, sent);
}

}  // namespace xbench::noc
