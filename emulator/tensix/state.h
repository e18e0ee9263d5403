// All that the coprocessor's units work on.
//
// An instruction takes effect as soon as what it waits for has been done, whatever the modelled time. Its own time is
// worked out from the times of those things. So the threads need not be run in step.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "base/observers.h"
#include "tensix/backlog.h"
#include "tensix/config.h"
#include "tensix/costs.h"
#include "tensix/counters.h"
#include "tensix/events.h"
#include "tensix/opcodes.h"
#include "tensix/sources.h"

namespace xbench::tensix {

// One of the three streams of instructions, behind the expanders.
struct Thread {
    Config config;
    std::array<uint32_t, 64> registers{};
    RowCounters rows;
    std::array<AddressCounters, 3> addresses;  // of the two unpackers, and of the packers
    std::array<uint32_t, 2> source_rows{};     // where each unpacker's next face goes

    Origin origin{};  // of the instruction in hand
    Cycle now = 0;    // when that passes the wait gate, and afterwards when the next one can

    // The latest STALLWAIT or SEMWAIT.
    uint32_t block_mask = 0;
    Cycle blocked_until = 0;
    bool is_wait_idle = false;  // no instruction that its mask blocks has come yet

    // When each unit has done all that this thread gave it.
    Cycle unpacked[2] = {}, packed = 0, calculated = 0, vectors_done = 0, stored = 0;

    Party told_party{};
    uint32_t told_tiles = 0;  // see Observer::uses
    vector::Told told;

    void wait_until(Cycle time) { now = std::max(now, time); }
    Cycle idle_at() const {
        return std::max({now, unpacked[0], unpacked[1], packed, calculated, vectors_done, stored});
    }
};

struct State {
    State(bool wormhole, uint32_t l1_bytes, Backlog& backlog, const Costs& costs, Host& host,
          const Observers<Observer>& observers, bool recording)
        : wormhole(wormhole),
          recording(recording),
          fields(Fields::of(wormhole)),
          costs(&costs),
          l1_bytes(l1_bytes),
          backlog(backlog),
          host(host),
          observers(observers) {
        for (Thread& thread : threads) thread.config.state = config[0];
    }

    // The first row of a matrix or vector instruction.
    uint32_t dst_row(const Thread& thread, uint32_t offset) const { return dst_row(thread, dst_base(thread), offset); }
    uint32_t dst_base(const Thread& thread) const {
        return thread.config[fields.dst_offset] + thread.config[fields.dst_base];
    }
    static uint32_t dst_row(const Thread& thread, uint32_t base, uint32_t offset) {
        return (base + thread.rows.dst.value + offset) % Dst::kRows + (base & Dst::kRows);
    }

    // Of SrcA, of SrcB, or of what the packers make of Dst.
    Format format(const Thread& thread, uint32_t which) const {
        const bool is_other = thread.config[fields.has_other_format[which]];
        return static_cast<Format>(thread.config[(is_other ? fields.other_format : fields.format)[which]]);
    }

    void use_dst(Thread& thread, uint32_t row, bool wide, Party party) {
        const uint32_t tile = 1 << row / Dst::kTileRows % 32;
        if (std::exchange(thread.told_party, party) != party) thread.told_tiles = 0;
        if (std::exchange(thread.told_tiles, thread.told_tiles | tile) & tile) return;
        observers.tell(&Observer::uses, thread.origin, {row, wide, party, thread.is_wait_idle});
    }

    void read_piece(Thread& thread, const vector::Reading& reading) {
        if (thread.told.reads >> reading.piece & 1) return;
        thread.told.reads |= vector::piece_bit(reading.piece);
        observers.tell(&Observer::reads_piece, thread.origin, reading);
    }

    void set_piece(Thread& thread, uint32_t piece, uint32_t value) {
        thread.told.reads &= ~vector::piece_bit(piece);
        if (piece == vector::kFirstConstant) thread.told.reads &= ~vector::piece_bit(vector::kMinusOne);
        if (vector::kSetThroughRegister >> piece & 1) thread.told.writes &= ~1u;
        observers.tell(&Observer::sets_piece, thread.origin, piece, value);
    }

    void work(const Thread& thread, Party engine, Cycle begin, Cycle end) {
        Cycle& until = busy_until[engine_number(engine)];
        busy[engine_number(engine)] += end - std::clamp(until, begin, end);
        until = std::max(until, end);
        if (recording) observers.tell(&Observer::works, thread.origin, engine, begin, end);
    }

    // A bank changes hands.
    void hand_over(const Thread& thread, uint32_t source, uint32_t number, bool is_full, Party giver, Cycle time) {
        Bank& bank = sources[source].banks[number];
        bank.is_full = is_full;
        bank.is_taken = false;
        bank.since = time;
        has_moved = true;
        observers.tell(&Observer::signals, thread.origin, giver,
                       {Signal::kBank, static_cast<uint8_t>(2 * source + number), 0}, time);
    }

    // Gives the time from which the bank is the taker's.
    Cycle take(const Thread& thread, uint32_t source, uint32_t number, Party taker) {
        Bank& bank = sources[source].banks[number];
        if (!std::exchange(bank.is_taken, true))
            observers.tell(&Observer::awaits, thread.origin, taker,
                           {Signal::kBank, static_cast<uint8_t>(2 * source + number), 0});
        return bank.since;
    }

    const bool wormhole, recording;
    const Fields& fields;
    const Costs* costs;  // for the instruction in hand
    const uint32_t l1_bytes;
    Backlog& backlog;
    Host& host;
    const Observers<Observer>& observers;

    uint32_t config[2][kConfigWords] = {};
    std::array<Thread, kThreads> threads;
    std::array<Source, 2> sources;
    bool narrow_is_top_half = false;  // as Dst will have it

    uint64_t version = 1;  // of the configuration, and of the formats in the matrix unit's banks

    bool has_moved = false;  // something has happened that another thread may be waiting for
    bool new_seed = false;   // for the vector unit's random numbers
    std::array<Cycle, kEngines> busy{}, busy_until{};
};

// What a unit has read out of a thread's configuration, which changes far more seldom than it is used.
template <typename Setup>
class Cached {
public:
    template <typename Read>
    const Setup& of(const State& state, const Thread& thread, Read read) {
        if (version_ != state.version || thread_ != &thread) [[unlikely]] {
            setup_ = read();
            version_ = state.version, thread_ = &thread;
        }
        return setup_;
    }

private:
    uint64_t version_ = 0;
    const Thread* thread_ = nullptr;
    Setup setup_{};
};

}  // namespace xbench::tensix
