#include "noc/multicast.h"

namespace xbench::noc {
namespace {

// From neighbouring seeds, the generator would give multiples of the same numbers.
constexpr uint32_t kSeedSpacing = 0x2545'F491;

}  // namespace

Multicasts::Multicasts(const Costs& costs, const Torus& torus, Links& links, Calendar& calendar, Senders& senders)
    : costs_(costs),
      torus_(torus),
      links_(links),
      calendar_(calendar),
      listener_(senders),
      senders_(torus.nodes() * kMulticastLanes),
      claims_(torus.nodes() * kPorts * kMulticastLanes) {}

void Multicasts::reset(uint32_t draw) {
    senders_.clear();
    claims_.clear();
    trees_.clear();
    backed_off_ = 0;
    random_.seed(1 + draw * kSeedSpacing);
}

const Tree& Multicasts::tree(const Transfer& t) {
    const auto key = std::bit_cast<uint64_t>(
        std::array<uint8_t, 8>{t.noc, t.loopback, t.issuer.x, t.issuer.y, t.peer.x, t.peer.y, t.end.x, t.end.y});
    const auto [entry, added] = trees_.try_emplace(key);
    if (added) entry->second = torus_.tree(t);
    return entry->second;
}

void Multicasts::send(Id packet, const Tree& tree, int channel, uint32_t flits, bool linked) {
    const Id id = senders_.find(node_of(tree.branches[0].link) * kMulticastLanes + channel, [](Sender&) {});
    Sender& sender = senders_[id];
    sender.tree = &tree;
    sender.channel = channel;
    sender.packet = packet;
    sender.flits = flits;
    sender.linked = linked;
    sender.window = costs_.backoff;
    if (sender.reserved == &tree) return stream(id);
    if (sender.reserved) release(sender);
    reserve(id);
}

// Of two requests for one link, the one that set out first gets it.
void Multicasts::reserve(Id id) {
    Sender& sender = senders_[id];
    const Tree& tree = *sender.tree;
    sender.attempt = costs_.reserve + costs_.reserve_hop * tree.depth();
    for (const Tree::Branch& branch : tree.branches) {
        const Id holder = claim(sender, branch.link).holder;
        if (holder == kNone) continue;
        sender.retry = calendar_.now();
        back_off(sender);
        // Attempts are bound to fail while the holder stays, so they are only counted once it leaves.
        return senders_[holder].blocked.push(senders_, id);
    }
    for (const Tree::Branch& branch : tree.branches) claim(sender, branch.link).holder = id;
    sender.reserved = &tree;
    calendar_.add(calendar_.now() + sender.attempt, Step::Kind::Stream, id);
}

void Multicasts::back_off(Sender& sender) {
    const Cycle wait = 1 + random_() % sender.window;
    sender.retry += sender.attempt + wait;
    backed_off_ = std::max(backed_off_, sender.backed_off += wait);
    sender.window = std::min<Cycle>(2 * sender.window, costs_.longest_backoff);
}

void Multicasts::release(Sender& sender) {
    for (const Tree::Branch& branch : sender.reserved->branches) claim(sender, branch.link).holder = kNone;
    const Cycle clear_at = calendar_.now() + costs_.reserved_hop * sender.reserved->depth();  // behind the last flit
    sender.reserved = nullptr;
    while (!sender.blocked.empty()) {
        const Id id = sender.blocked.pop(senders_);
        Sender& other = senders_[id];
        while (other.retry < clear_at) back_off(other);
        calendar_.add(other.retry, Step::Kind::Reserve, id);
    }
}

void Multicasts::stream(Id id) {
    const Sender& sender = senders_[id];
    const Lane lane = Lane(kFirstMulticastLane + sender.channel);
    double finish = 0;
    for (const Tree::Branch& branch : sender.tree->branches)
        finish =
            std::max(finish, links_.at(branch.link).occupy(lane, double(calendar_.now()), sender.flits * costs_.flit));
    calendar_.add(Cycle(finish), Step::Kind::Drain, id);
}

void Multicasts::drain(Id id) {
    Sender& sender = senders_[id];
    const Tree& tree = *sender.tree;
    const Lane lane = Lane(kFirstMulticastLane + sender.channel);
    double finish = 0;
    for (const Tree::Branch& branch : tree.branches) finish = std::max(finish, links_.at(branch.link).finish(lane));
    if (Cycle(finish) > calendar_.now()) return calendar_.add(Cycle(finish), Step::Kind::Drain, id);

    for (size_t leaf = 0; leaf < tree.leaves.size(); ++leaf)
        calendar_.add(calendar_.now() + 2 * costs_.tile_hop + costs_.reserved_hop * tree.leaves[leaf].hops,
                      Step::Kind::Reach, sender.packet, uint16_t(leaf));
    if (!sender.linked) release(sender);
    listener_.left(sender.packet);
}

}  // namespace xbench::noc
