// One access to memory, and who knows that it is over.
//
// Clocks count only threads. A transfer has none of its own: it is over for whoever knows of a moment at
// which some thread saw it end, at a barrier or through a signal that came behind it.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/fault.h"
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

struct Access : Counted, Link {
    // A read is one access at both its ends. A write is a kSend, and a kLand (or kAdd) for each destination.
    enum class Kind : uint8_t { kLoad, kStore, kUnpack, kPack, kRead, kSend, kLand, kAdd };
    struct Landing {
        Node node;
        Ref<Access> access;
    };

    bool is_tile() const { return kind == Kind::kUnpack || kind == Kind::kPack; }
    bool is_transfer() const { return kind >= Kind::kRead; }
    bool lands() const { return kind >= Kind::kLand; }
    bool is_one_unit() const { return range.start / kUnitBytes == (range.end - 1) / kUnitBytes; }

    void join_route(Route& its_route);

    // Whether it is over before a moment that has this clock.
    bool is_known(const Clock& then) const { return (seen.epoch && then.knows(seen)) || is_known_otherwise(then); }
    bool is_before(const Access& other) const {
        return is_known(other.clock) || (lands() && route == other.route && other.clock.knows(begun)) ||
               holds_back(other);
    }
    // A linked multicast keeps its NoC interface to itself, so it has left before any later request starts there.
    bool holds_back(const Access& other) const {
        return linked && kind == Kind::kSend && other.is_transfer() && other.thread == thread && other.noc == noc &&
               other.begun.epoch > begun.epoch;
    }

    // A thread has seen it end, at `stamp`.
    void witness(Stamp stamp);
    // Or has seen some of it arrive, and so knows that the writes ahead of it on its route have landed.
    void witness_those_ahead(Stamp stamp, const Clock& then);

    Kind kind;
    uint8_t noc = 0, trid = 0;
    bool posted = false, multicast = false, linked = false;
    bool junk = false;         // it carries only bytes that nothing wrote
    bool polls = false;        // a load or a read that may be looking for a flag
    bool slides_down = false;  // a packet that lands on the start of its own source, which it has read by then
    Thread* thread;
    Stamp begun;
    Epoch last_work = 0;      // of an increment: when its thread last did anything but send increments
    Clock clock;              // as it began
    Range range;              // of a write: where it lands, or for a kSend its source
    uint32_t value = 0;       // of a kSend of one word: that word when it was issued
    uint32_t call_bytes = 0;  // of a transfer: its own, and those of its call's later packets
    Place place, flushed_at;
    std::optional<Site> polled_at;
    Waits waits;
    Route* route = nullptr;
    Stamp seen;
    std::vector<Stamp> also_seen;
    std::vector<Landing> landings;  // of a kSend

private:
    bool is_known_otherwise(const Clock& then) const;
};

}  // namespace xbench::races
