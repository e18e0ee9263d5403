// A sequence of events in program order: a processor, or a core's unpackers, or its packers.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "checks/check.h"
#include "machine/circular_buffer.h"
#include "machine/niu.h"
#include "races/access.h"

namespace xbench::races {

struct Thread {
    // Requests for which it has not passed a barrier of one kind.
    struct Open {
        std::vector<Ref<Access>> accesses;
        size_t weed_at = 0;
    };

    // A call whose transfer the API is cutting into packets.
    struct LongTransfer {
        uint32_t bytes_left = 0;
        std::optional<Place> place;  // of its first packet
    };

    // A pop of pages that a write may still be sending.
    struct EarlyPop {
        Site pop, send;
        const char* barrier;
    };

    Stamp now() const { return {id, clock.at(id)}; }
    Stamp tick() {
        clock.set({id, clock.at(id) + 1});
        return now();
    }
    Site site(Place place) const { return {kernel, place.thread, core, place.pc, place.ra}; }

    Ref<Access> begin(Access::Kind kind, Place place, uint32_t call_bytes = 0);
    // A loop's loads, stores and tiles share one Access until the thread next waits or signals.
    Ref<Access> repeat(Access::Kind kind, Place place);
    void end_repeats() { last_contact_ = now().epoch; }

    // Others may learn of all that it has done so far, through the event that it has just begun at `place`.
    void signal(Place place) { end_repeats(), note_signal(now().epoch, place); }
    void note_signal(Epoch epoch, Place place);
    // Where it sent the signal that had this epoch, if that was recent.
    std::optional<Place> signal_at(Epoch epoch) const;

    // Starts a moment at which it learns of others' events.
    Stamp start_learning();
    // From its own core. It starts such a moment if there is any news.
    void learn_near(const Clock& then) {
        if (!clock.covers(then)) start_learning(), clock.join_near(then);
    }

    Open& open_at(uint32_t noc, Stage stage) { return open[noc][static_cast<int>(stage)]; }
    void leave_open(const Ref<Access>& access, Stage stage);
    // A request of its own on those bytes, which a moment with this clock does not know to be over.
    const Access* still_open(Stage stage, Range range, const Clock& then) const;

    uint16_t id;
    uint16_t kernel;
    uint32_t core;
    bool computes;
    Clock clock;
    Waits waits;
    Epoch last_work = 0;
    Epoch last_round_trip = 0;  // when it issued the newest request whose answer it has waited for
    Epoch last_wait = 0;        // when it last waited for a flag or for a CB's pages
    std::array<std::array<Open, kStages>, abi::kNocs> open;
    std::array<bool, abi::kNocs> has_linked{};  // a linked multicast may be among those
    LongTransfer long_transfer;
    std::vector<CbCall> uncounted;             // pushes and pops that have yet to store their counts
    std::map<uint32_t, EarlyPop> early_pops;   // by CB, if it was the latest
    std::optional<Violation> if_data_follows;  // see Shadows::raises_a_count

private:
    static constexpr size_t kSignalsKept = 256, kRepeated = 16;

    Epoch last_contact_ = 0;
    Ref<Setting> setting_;  // of its latest request
    size_t signals_sent_ = 0;
    std::vector<std::pair<Epoch, Place>> signals_;
    std::array<Ref<Access>, kRepeated> repeated_;
};

}  // namespace xbench::races
