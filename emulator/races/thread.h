// A sequence of events in program order: a data-movement processor, or one of a compute kernel's three.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "base/fault.h"
#include "races/access.h"

namespace xbench::races {

struct Thread {
    // Requests for which it has not passed a barrier of one kind.
    struct Open {
        std::vector<Ref<Access>> accesses;
        size_t weed_at = 0;
    };
    static constexpr int kNocs = 2, kStages = 5;  // as in NocPort

    Stamp now() const { return {id, clock.at(id)}; }
    Stamp tick() {
        clock.set({id, clock.at(id) + 1});
        return now();
    }
    Site site(Place place) const { return {kernel, core, place.pc, place.ra}; }

    Ref<Access> begin(Access::Kind kind, Place place);
    // A loop's loads, stores and tiles share one Access until the thread next waits or signals.
    Ref<Access> repeat(Access::Kind kind, Place place);

    // Others may learn of all that it has done so far, through the event that it has just begun at `place`.
    void signal(Place place);
    // Where it sent the signal that had this epoch, if that was recent.
    std::optional<Place> signal_at(Epoch epoch) const;

    // Starts a moment at which it learns of others' events.
    Stamp start_learning();
    void learn(Stamp stamp, const Clock& then) {
        if (!clock.knows(stamp)) clock.join(then);
    }

    void leave_open(const Ref<Access>& access, int stage);

    uint16_t id;
    uint32_t kernel, core;
    Clock clock;
    Waits waits;
    Epoch last_work = 0;
    Epoch last_round_trip = 0;  // when it issued the newest request whose answer it has waited for
    Epoch last_wait = 0;        // when it last waited for a flag or for a CB's pages
    std::array<std::array<Open, kStages>, kNocs> open;
    std::optional<Fault> if_data_follows;  // see Shadows::raises_a_count

private:
    static constexpr size_t kSignalsKept = 256, kRepeated = 16;

    Epoch last_contact_ = 0;
    size_t signals_sent_ = 0;
    std::vector<std::pair<Epoch, Place>> signals_;
    std::array<Ref<Access>, kRepeated> repeated_;
};

}  // namespace xbench::races
