// Multicast packets. Each reserves its whole tree before its data starts, so the data never waits for a channel, and
// moves at the pace of the most shared link.
#pragma once

#include <random>
#include <unordered_map>

#include "noc/calendar.h"
#include "noc/costs.h"
#include "noc/links.h"

namespace xbench::noc {

class Multicasts {
public:
    // Told when a packet's last flit has left its sender.
    class Senders {
    public:
        virtual void left(Id packet) = 0;

    protected:
        ~Senders() = default;
    };

    Multicasts(const Costs& costs, const Torus& torus, Links& links, Calendar& calendar, Senders& senders);

    // The same rectangle from the same sender gives the same object.
    const Tree& tree(const Transfer& transfer);

    // An interface sends one packet at a time on a channel. A Reach step follows for each leaf.
    void send(Id packet, const Tree& tree, int channel, uint32_t flits, bool linked);

    void reserve(Id sender);
    void stream(Id sender);
    void drain(Id sender);
    void reset(uint32_t draw);

    // The most cycles that one sender has waited at random, after failing to reserve.
    Cycle backed_off() const { return backed_off_; }

private:
    // One multicast channel of one interface.
    struct Sender {
        const Tree* tree = nullptr;
        const Tree* reserved = nullptr;
        int channel;
        Id packet;
        uint32_t flits;
        bool linked;
        Cycle window;   // the next backoff is up to this long
        Cycle attempt;  // how long it takes to reserve the tree, or to fail to
        Cycle retry;
        Cycle backed_off = 0;
        Queue blocked;  // senders that ran into this one's tree
        Id next;
    };
    struct Claim {
        Id holder = kNone;
    };

    Claim& claim(const Sender& sender, LinkId link) { return claims_.at(link * kMulticastLanes + sender.channel); }
    void back_off(Sender& sender);
    void release(Sender& sender);

    const Costs& costs_;
    const Torus& torus_;
    Links& links_;
    Calendar& calendar_;
    Senders& listener_;
    Sparse<Sender> senders_;
    Sparse<Claim> claims_;
    std::unordered_map<uint64_t, Tree> trees_;
    Cycle backed_off_ = 0;
    std::minstd_rand random_;  // the standard fixes its sequence
};

}  // namespace xbench::noc
