// The shape of the two NoCs: routers, links, and the routes that packets take.
#pragma once

#include <vector>

#include "noc/chip.h"
#include "noc/transfer.h"

namespace xbench::noc {

// A router of one NoC, with the interface of the tile beside it.
using Node = uint16_t;

// The four links that a node owns: two to its neighbours, one out to its tile, and one in from it.
enum Port : uint8_t { kAlongX, kAlongY, kToTile, kFromTile, kPorts };
using LinkId = uint16_t;

constexpr LinkId link_of(Node node, Port port) { return node * kPorts + port; }
constexpr Node node_of(LinkId link) { return link / kPorts; }
constexpr Port port_of(LinkId link) { return Port(link % kPorts); }

struct Tree {
    struct Branch {
        LinkId link;
        uint8_t hops;  // from the sender's router to this link's
    };
    struct Leaf {
        Coord core;
        Node node;
        uint8_t hops;
    };
    std::vector<Branch> branches;  // nearest first, from the sender's own link on
    std::vector<Leaf> leaves;

    int depth() const { return branches.back().hops; }
};

class Torus {
public:
    struct Router {
        uint8_t noc;
        uint8_t at[2];  // by axis, as is `next`
        Node next[2];
        bool wraps[2];  // the link joins its ring's two ends
        int8_t bank = -1;
        bool has_core = false;
        Coord core;  // as kernels name it
    };

    explicit Torus(const Chip& chip);

    size_t nodes() const { return routers_.size(); }
    const Router& operator[](Node node) const { return routers_[node]; }
    Node core_node(int noc, Coord core) const { return node_at(noc, router_x_[core.x], router_y_[core.y]); }
    Node bank_node(int noc, int bank) const { return node_at(noc, banks_[bank][noc].x, banks_[bank][noc].y); }

    // NoC 0 finishes x before it turns, and NoC 1 finishes y.
    Port way(Node from, Node to) const {
        const Router &here = routers_[from], &there = routers_[to];
        const Port first = Port(here.noc);
        return from == to ? kToTile : here.at[first] != there.at[first] ? first : Port(1 - first);
    }

    Tree tree(const Transfer& multicast) const;

private:
    Node node_at(int noc, int x, int y) const { return Node((noc * size_[1] + y) * size_[0] + x); }

    int size_[2];
    std::vector<uint8_t> router_x_, router_y_;
    std::vector<std::array<Coord, kNocs>> banks_;
    std::vector<Router> routers_;
};

}  // namespace xbench::noc
