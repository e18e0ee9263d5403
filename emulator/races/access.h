// One access to memory, and who knows that it is over.
//
// Clocks count only threads. A transfer has none of its own: it is over for whoever knows of a moment at
// which some thread saw it end, at a barrier or through a signal that came behind it.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/fault.h"
#include "base/pooled.h"
#include "machine/memories.h"
#include "races/clock.h"
#include "races/ref.h"

namespace xbench::races {

struct Thread;

// In a kernel's code. A pc of 0 is nowhere.
struct Place {
    uint32_t pc = 0, ra = 0;
    uint16_t thread = 0;  // of a compute kernel, whose code it is

    bool operator==(const Place&) const = default;
};

inline Place place_of(Site site) { return {site.pc, site.ra, site.thread}; }

// The latest waits of a thread, which messages name.
struct Waits {
    Place any, flag;
    bool doubtful = false;  // other senders' increments could have ended the wait on the flag

    bool operator==(const Waits&) const = default;
};

// Packets from one core to one node, on one NoC and channel, arrive in order. A route links those that still matter.
struct Link {
    Link() = default;
    Link(const Link&) {}
    Link& operator=(const Link&) = delete;
    ~Link() { previous->next = next, next->previous = previous; }

    Link *previous = this, *next = this;
};
using Route = Link;

// The NoC reads and writes L1 in units of this size, each at once but in any order.
constexpr uint32_t kUnitBytes = 16;

// What the accesses of a loop have in common, and what few have at all. One that is to differ takes a copy.
struct Setting : Counted, Pooled<Setting> {
    uint32_t call_bytes = 0;  // of a transfer: its own, and those of its call's later packets
    Thread* thread;
    Clock clock;  // as the access began, though its own thread's epoch may be an earlier one
    Place place, flushed_at;
    Waits waits;
    std::optional<Site> polled_at;
    std::vector<Stamp> also_seen;
};

// A kernel may have millions in flight, so it is kept small.
struct Access : Link, Counted, Pooled<Access> {
    // A read is one access at both its ends. A write is a kSend, and a kLand (or kAdd) for each destination.
    enum class Kind : uint8_t { kLoad, kStore, kUnpack, kPack, kRead, kSend, kLand, kAdd };

    // For a `for` over a kSend's.
    struct Landings {
        Access* at;

        Landings begin() const { return *this; }
        Landings end() const { return {nullptr}; }
        void operator++() { at = at->landing.get(); }
        Access& operator*() const { return *at; }
        bool operator==(const Landings&) const = default;
    };

    bool is_tile() const { return kind == Kind::kUnpack || kind == Kind::kPack; }
    bool is_transfer() const { return kind >= Kind::kRead; }
    bool lands() const { return kind >= Kind::kLand; }
    bool is_one_unit() const { return range.start / kUnitBytes == (range.end - 1) / kUnitBytes; }

    Thread& thread() const { return *setting->thread; }
    Place place() const { return setting->place; }
    const Waits& waits() const { return setting->waits; }
    Setting& own_setting();

    // These three are of the moment at which it began.
    Clock clock() const;
    Epoch epoch_of(uint16_t thread) const {
        return std::max(setting->clock.at(thread), thread == begun.thread ? begun.epoch : 0);
    }
    bool knows(Stamp stamp) const { return epoch_of(stamp.thread) >= stamp.epoch; }

    Landings landings() const { return {kind == Kind::kSend ? landing.get() : nullptr}; }
    Access* landing_on(Node target) const;
    Node node() const { return {lands_in_dram, node_index}; }

    void join_route(Route& its_route);

    // Whether it is over before a moment: a clock, or another access's start.
    template <typename Moment>
    bool is_known(const Moment& then) const {
        if (seen.epoch && then.knows(seen)) return true;
        for (const Stamp stamp : setting->also_seen)
            if (then.knows(stamp)) return true;
        // What has landed anywhere has left its source.
        for (const Access& it : landings())
            if (it.is_known(then)) return true;
        return false;
    }
    bool is_before(const Access& other) const {
        return is_known(other) || (lands() && route == other.route && other.knows(begun)) || holds_back(other);
    }
    // A linked multicast keeps its NoC interface to itself, so it has left before any later request starts there.
    bool holds_back(const Access& other) const {
        return linked && kind == Kind::kSend && other.is_transfer() && other.begun.thread == begun.thread &&
               other.noc == noc && other.begun.epoch > begun.epoch;
    }

    // A thread has seen it end, at `stamp`.
    void witness(Stamp stamp);
    // Or has seen some of it arrive, and so knows that the writes ahead of it on its route have landed.
    void witness_those_ahead(Stamp stamp, const Clock& then);

    Kind kind : 3;
    uint8_t noc : 1 = 0, trid : 4 = 0;
    bool posted : 1 = false, multicast : 1 = false, linked : 1 = false;
    bool junk : 1 = false;         // it carries only bytes that nothing wrote
    bool polls : 1 = false;        // a load or a read that may be looking for a flag
    bool slides_down : 1 = false;  // a packet that lands on the start of its own source, which it has read by then
    bool lands_in_dram : 1 = false;
    uint16_t node_index = 0;
    Stamp begun, seen;
    union {
        Epoch last_work = 0;  // of an increment: when its thread last did anything but send increments
        uint32_t value;       // of a kSend of one word: that word when it was issued
    };
    Range range;  // of a write: where it lands, or for a kSend its source
    Ref<Setting> setting;
    Route* route = nullptr;
    Ref<Access> landing;  // of a kSend the first, and of that the next
};

}  // namespace xbench::races
