#include "noc/unicast.h"

#include <utility>

namespace xbench::noc {
namespace {

// A tile's queues are kept with the channels, as if on one more port.
constexpr Port kInTile = kPorts;
constexpr int kChannelsPerNode = (kPorts + 1) * kFirstMulticastLane;

// Shorter pieces fit silicon no better, and take more steps.
constexpr uint32_t kPieceFlits = 32;

// A port's pool of buffers is enough for three lanes, so a lane beside two full ones is left short.
constexpr int kLanesThatStarve = 2;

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
        if (port != kInTile) made.link = &links_.at(link_of(node, port));
        made.far_end = port <= kAlongY ? torus_[node].next[port] : node;
        made.port = port;
        made.lane = lane;
    });
}

void Unicasts::send(const Departure& departure) {
    const Id id = channel(departure.from, kInTile, Lane(2 * departure.traffic_class));
    Channel& queue = channels_[id];
    if (queue.pieces.empty()) calendar_.add(departure.ready, Step::Kind::Route, id);
    const double pace = departure.duration / departure.flits;
    for (uint32_t done = 0; done < departure.flits;) {
        const uint32_t flits = std::min(departure.flits - done, kPieceFlits + (done == 0));
        queue.pieces.push(pieces_, pieces_.add({departure.packet, kNone, departure.to, uint16_t(flits), done == 0,
                                                done + flits == departure.flits, departure.ready + Cycle(pace * done),
                                                double(departure.ready) + pace * (done + flits)}));
        queue.flits += flits;
        done += flits;
    }
}

void Unicasts::route(Id id) {
    Channel& buffer = channels_[id];
    const Piece& piece = pieces_[buffer.pieces.front];
    if (piece.first) {
        const Node node = buffer.far_end;
        const Port port = buffer.port == kInTile ? kFromTile : torus_.way(node, piece.to);
        // Changing lane where a ring wraps is what keeps a full ring from waiting on itself.
        const bool wrapped = port <= kAlongY && (torus_[node].wraps[port] || (port == buffer.port && buffer.lane % 2));
        buffer.onward = channel(node, port, Lane(buffer.lane / 2 * 2 + wrapped));
    }
    Channel& onward = channels_[buffer.onward];
    if (piece.first) {
        onward.askers.push(channels_, id);
    } else {  // the rest of the packet that holds the channel goes before any other
        buffer.next = onward.askers.front;
        if (onward.askers.empty()) onward.askers.back = id;
        onward.askers.front = id;
        onward.held = false;
    }
    if (!onward.waking) forward(buffer.onward);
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
    if (channel.held || channel.stalled || channel.askers.empty()) return;
    // Finish times keep their fractions, so work that starts within this cycle starts now.
    Cycle start = Cycle(std::max(channel.ready, channel.link->finish(channel.lane)));
    if (start <= calendar_.now() && channel.port == kToTile)
        start = tiles_.offer(pieces_[channels_[channel.askers.front].pieces.front]);
    if (start == kNever) {
        channel.stalled = true;
        refused_[channel.far_end].push_back(id);
    } else if (start > calendar_.now()) {
        wake_at(id, start);
    } else if (channel.flits >= costs_.buffer_flits) {
        channel.stalled = true;
        ++channel.link->backed_up;
    } else {
        move(channel.askers.pop(channels_), id);
    }
}

inline void Unicasts::move(Id from, Id through) {
    Channel &buffer = channels_[from], &channel = channels_[through];
    const Cycle now = calendar_.now();
    const Id id = buffer.pieces.pop(pieces_);
    Piece& piece = pieces_[id];
    const double finish = channel.link->occupy(channel.lane, double(now), piece.flits * costs_.flit);
    const bool starved = channel.link->backed_up >= kLanesThatStarve;
    const double done = starved ? std::max(finish, double(now) + piece.flits * costs_.starved_flit) : finish;
    const double sent = std::max(piece.tail, done);
    const Cycle latency = channel.port <= kAlongY ? costs_.hop : costs_.tile_hop;
    piece.head = now + latency;
    piece.tail = sent + double(latency);

    buffer.flits -= piece.flits;
    if (!buffer.pieces.empty())
        calendar_.add(std::max(pieces_[buffer.pieces.front].head, now + piece.flits), Step::Kind::Route, from);
    if (buffer.stalled && buffer.flits < costs_.buffer_flits) {
        buffer.stalled = false;
        --buffer.link->backed_up;
        wake_at(from, now + costs_.credit);
    }

    channel.held = !piece.last;
    const bool header_only = piece.first && piece.flits == 1;
    channel.ready = piece.last && !header_only ? done + costs_.packet_gap : done;
    if (piece.last && !channel.askers.empty()) wake_at(through, Cycle(channel.ready));
    if (channel.port == kToTile) {
        if (piece.last) tiles_.arrived(piece.packet, piece.tail);
        pieces_.remove(id);
        return;
    }
    if (channel.pieces.empty()) calendar_.add(piece.head, Step::Kind::Route, through);
    channel.pieces.push(pieces_, id);
    channel.flits += piece.flits;
    if (channel.port == kFromTile && piece.last) tiles_.sent(piece.packet, sent);
}

}  // namespace xbench::noc
