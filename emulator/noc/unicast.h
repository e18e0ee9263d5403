// Unicast packets on their way. A packet holds each virtual channel from its head to its tail, and routers buffer
// little, so a packet that waits also blocks those behind it. Long packets move in pieces, to keep the steps few.
#pragma once

#include "noc/calendar.h"
#include "noc/costs.h"
#include "noc/links.h"

namespace xbench::noc {

class Unicasts {
public:
    struct alignas(32) Piece {
        Id packet;
        Id next;
        Node to;
        uint8_t flits;
        bool first, last;
        // A piece is longer than a buffer, so this many of its flits are still in the one before.
        uint8_t overhang;
        uint16_t behind;
        Cycle head;   // when its first flit is at the front of the buffer that holds it
        double tail;  // when its last flit is in that buffer
    };

    // The tiles at the ends of the routes.
    class Tiles {
    public:
        // When the tile can take this piece; at `now` or before, it has taken it. After kNever it calls `resume`.
        virtual Cycle offer(const Piece& piece) = 0;
        virtual void sent(Id packet, double time) = 0;
        virtual void arrived(Id packet, double time) = 0;

    protected:
        ~Tiles() = default;
    };

    struct Departure {
        Id packet;
        Node from, to;
        int traffic_class;
        uint32_t flits;
        Cycle ready;      // when the first flit can leave
        double duration;  // how long after that the source takes to supply the last
    };

    Unicasts(const Costs& costs, const Torus& torus, Links& links, Calendar& calendar, Tiles& tiles);

    void send(const Departure& departure);
    void resume(Node node);
    void route(Id buffer);
    void wake(Id channel);
    void reset();

private:
    // One virtual channel of one link, and the buffer at its far end.
    struct alignas(64) Channel {
        Link* link = nullptr;  // none for a tile's queue of packets to send, which is only a buffer
        Link::Buffer* buffer;
        Node far_end;
        Port port;
        Lane lane;
        bool waking = false;   // a Forward step is in the calendar
        bool stalled = false;  // it waits for room at the far end
        bool held = false;     // a packet is part of the way through
        Id holder = kNone;     // the buffer whose first piece is the next of that packet, once it has asked
        Queue askers;          // buffers whose first packet wants this channel or its buddy, which take turns
        Id leader;             // the channel whose askers this one serves: itself, unless it is a buddy
        Queue pieces;
        Id onward = kNone;  // the channel that the buffer's first packet holds
        Id next = kNone;
        double ready = 0;
    };

    Id channel(Node node, Port port, Lane lane);
    void ask(Id buffer);
    void forward(Id channel);
    uint32_t room(const Channel& channel);
    void move(Id from, Id through);
    void vacate(Id channel, uint32_t flits);
    void wake_at(Id channel, Cycle time);

    const Costs& costs_;
    const Torus& torus_;
    Links& links_;
    Calendar& calendar_;
    Tiles& tiles_;
    Link::Buffer in_tile_{};  // stands for those of the tiles' queues, which nothing reads
    Sparse<Channel> channels_;
    Pool<Piece> pieces_;
    std::vector<std::vector<Id>> refused_;  // by node: the channels that wait for `resume`
};

}  // namespace xbench::noc
