#include "noc/torus.h"

#include <algorithm>

namespace xbench::noc {

Torus::Torus(const Chip& chip)
    : size_{chip.width, chip.height},
      router_x_(chip.router_x),
      router_y_(chip.router_y),
      banks_(chip.banks),
      routers_(kNocs * size_[0] * size_[1]) {
    for (int noc = 0; noc < kNocs; ++noc) {
        const auto step = [&](int at, int size) { return (at + (noc == 0 ? 1 : size - 1)) % size; };
        for (int y = 0; y < chip.height; ++y) {
            for (int x = 0; x < chip.width; ++x) {
                Router& router = routers_[node_at(noc, x, y)];
                router.noc = uint8_t(noc);
                router.at[kAlongX] = uint8_t(x);
                router.at[kAlongY] = uint8_t(y);
                router.next[kAlongX] = node_at(noc, step(x, chip.width), y);
                router.next[kAlongY] = node_at(noc, x, step(y, chip.height));
                router.wraps[kAlongX] = x == (noc == 0 ? chip.width - 1 : 0);
                router.wraps[kAlongY] = y == (noc == 0 ? chip.height - 1 : 0);
            }
        }
        for (Coord core : chip.cores) {
            routers_[core_node(noc, core)].has_core = true;
            routers_[core_node(noc, core)].core = core;
        }
        for (size_t bank = 0; bank < banks_.size(); ++bank) routers_[bank_node(noc, int(bank))].bank = int8_t(bank);
    }
}

// Along the NoC's first axis into the rectangle's span, along the other as a trunk, then along the first in each line.
Tree Torus::tree(const Transfer& multicast) const {
    const Port major = Port(multicast.noc), minor = Port(1 - major);
    const auto corner = [&](Coord at) {
        // A corner beyond the torus spans up to its edge.
        return std::array<int, 2>{router_x_[std::min<size_t>(at.x, router_x_.size() - 1)],
                                  router_y_[std::min<size_t>(at.y, router_y_.size() - 1)]};
    };
    const std::array<int, 2> start = corner(multicast.peer), end = corner(multicast.end);
    const auto from_start = [&](int at, Port axis) {
        return ((multicast.noc == 0 ? at - start[axis] : start[axis] - at) + size_[axis]) % size_[axis];
    };
    const auto spans = [&](Node node, Port axis) {
        return from_start(routers_[node].at[axis], axis) <= from_start(end[axis], axis);
    };

    const Node sender = core_node(multicast.noc, multicast.issuer);
    Tree tree;
    tree.branches.push_back({link_of(sender, kFromTile), 0});
    const auto cross = [&](Node& node, uint8_t& hops, Port axis) {
        tree.branches.push_back({link_of(node, axis), hops++});
        node = routers_[node].next[axis];
    };
    const auto sweep = [&](Node node, uint8_t hops, Port axis, const auto& visit) {
        for (int left = from_start(end[axis], axis) + 1;; cross(node, hops, axis)) {
            if (!spans(node, axis)) continue;
            visit(node, hops);
            if (--left == 0) return;
        }
    };

    Node trunk = sender;
    uint8_t approach = 0;
    while (!spans(trunk, major)) cross(trunk, approach, major);
    sweep(trunk, approach, minor, [&](Node line, uint8_t line_hops) {
        sweep(line, line_hops, major, [&](Node node, uint8_t hops) {
            if (!routers_[node].has_core || (node == sender && !multicast.loopback)) return;
            tree.branches.push_back({link_of(node, kToTile), hops});
            tree.leaves.push_back({routers_[node].core, node, hops});
        });
    });
    std::ranges::stable_sort(tree.branches, {}, &Tree::Branch::hops);
    return tree;
}

}  // namespace xbench::noc
