// What the coprocessor needs of the core that it sits in, and what it tells of its work.
#pragma once

#include <cstdint>

#include "base/bits.h"
#include "base/fault.h"
#include "base/l1.h"
#include "tensix/formats.h"
#include "tensix/vector/settings.h"

namespace xbench::tensix {

constexpr uint32_t kThreads = 3;

// The push from which an instruction came, by way of any expansion.
struct Origin {
    Site site;
    uint64_t ticket;  // how many pushes its thread had before it
};

// Those among whom work is handed on. The first two are a thread's own, and the next three are the engines.
// The vector unit's time counts as that of its thread's engine.
enum class Party : uint8_t { kProcessor, kThread, kUnpackers, kMath, kPackers, kVector };
constexpr uint32_t kEngines = 3;
constexpr uint32_t engine_number(Party party) { return static_cast<uint32_t>(party) - 2; }

// One party's word to another that it may go on. Those on a channel are numbered, and the last kKept can be awaited.
struct Signal {
    enum Kind : uint8_t { kPost, kGet, kBank, kMutex, kMail, kKinds };
    static constexpr uint32_t kChannels = 16, kKept = 16;

    Kind kind;
    uint8_t channel;  // a semaphore, a bank, a mutex or a mailbox
    uint32_t number;
};

// Bytes of L1 that an unpacker reads, or a packer writes.
struct TileAccess {
    Range range;
    uint8_t unit;  // kSrcA, kSrcB or kPacker
    Format format;
    uint32_t face_values;  // the size of a face, if an unpacker has stepped over any
    bool is_tilizing;      // the rows are far apart
    bool is_configured;    // its tile descriptor has been written
    bool is_masked;        // most of each row is left out
    bool accumulates = false;

    static constexpr uint8_t kPacker = 2;
};

// Rows of Dst that a thread uses.
struct DstAccess {
    uint32_t row;  // before it wraps round
    bool wide;
    Party party;
    bool overtakes;  // the thread's last wait has blocked neither this instruction nor any before it
};

class Observer {
public:
    virtual void signals(const Origin&, Party, Signal, Cycle) {}
    virtual void awaits(const Origin&, Party, Signal) {}
    // `waiter` goes on only when `party` has done what this thread gave it.
    virtual void joins(const Origin&, Party /*waiter*/, Party /*party*/) {}
    // SEMINIT, SEMPOST, SEMGET or SEMWAIT has run.
    virtual void synchronises(const Origin&, uint32_t /*word*/) {}
    virtual void touches(const Origin&, const TileAccess&) {}
    // Once for each tile, between one MOP or wait and the next.
    virtual void uses(const Origin&, const DstAccess&) {}
    // The thread has come to where a vector call of the API begins or ends.
    virtual void passes(const Origin&, const vector::Bracket&) {}
    // Of an LReg, only the first write after a bracket is told, and without its value.
    virtual void sets_piece(const Origin&, uint32_t /*piece*/, uint32_t /*value*/) {}
    // Once after each bracket or change. An LReg that the thread has written since the bracket is left out.
    virtual void reads_piece(const Origin&, const vector::Reading&) {}
    // SFPI holds more vectors at once than it has since the bracket.
    virtual void holds_vectors(const Origin&, uint32_t /*count*/) {}
    // Only while a launch is recorded.
    virtual void works(const Origin&, Party, Cycle /*begin*/, Cycle /*end*/) {}

protected:
    ~Observer() = default;
};

class Host {
public:
    // STOREREG.
    virtual void store_register(const Origin&, uint32_t address, uint32_t value, Cycle time) = 0;
    virtual void l1_changed(Range range, Cycle time) = 0;
    // The part of an unpacker's read that is to get other values than L1 holds. It is empty in most launches.
    virtual Range garbled(const Origin&, Range range) const = 0;
    // What the thread's processor could not do, it may now try again.
    virtual void wake(uint32_t thread) = 0;

protected:
    ~Host() = default;
};

}  // namespace xbench::tensix
