// The critical path: the chain of instructions, transfers and tile operations that ends when the launch does.
//
// Each processor carries the chain that led to its present. When a wait ends, it takes over the chain of what ended it.
#pragma once

#include <array>
#include <deque>
#include <span>
#include <unordered_map>
#include <vector>

#include "profile/chain.h"

namespace xbench {
struct Processor;
}

namespace xbench::profile {

// A call whose effect may end waits, now or later.
struct Cause {
    Chain chain;
    Site site{};
    bool over_dram = false;
};

class Path {
public:
    struct Entry {
        Activity activity;  // if running, of one instruction
        double cycles;
        Cycle waited;
    };

    // For how many cycles the interpreter may run before `ran`: a block at a time, and in a long launch by samples.
    static Cycle slice(const Processor& processor);
    void ran(const Processor& processor);

    // Around an instruction that the machine handles, which is the cause of what happens meanwhile.
    void begin_step(Processor& processor);
    void end_step(bool done);

    const Cause& cause() const { return cause_; }
    void set_cause(const Cause& cause) { cause_ = cause; }
    // The step's push or pop takes effect at `time`, in the turn with this number.
    void put_off(uint64_t turn, Cycle time);
    void resume(uint64_t turn) { cause_ = std::move(put_off_.extract(turn).mapped()); }

    void waited(const Processor& processor, Cycle until);

    // By core and CB, on the path or not.
    const std::map<std::pair<uint32_t, uint32_t>, Cycle>& waits_for_room() const { return waits_for_room_; }
    std::vector<Entry> entries(std::span<Processor* const> processors) const;

private:
    static constexpr size_t kEngines = 3, kRecent = 256;

    // The latest moments of an engine or a processor, at which another may have been let go.
    struct Recent {
        std::deque<Chain> chains{1};

        void add(Chain chain);
        const Chain* by(Cycle time) const;
    };
    struct Track {
        Chain chain;
        Site site;  // of its latest step
        Cycle step_began = 0;
        bool in_step = false;
        std::array<Recent, kEngines> engines;
        std::array<Cycle, kEngines> busy{};
        Recent calls;

        Chain latest_by(Cycle time) const;
    };

    void follow_engines();

    std::unordered_map<const Processor*, Track> tracks_;
    std::unordered_map<uint64_t, Cause> put_off_;
    std::map<std::pair<uint32_t, uint32_t>, Cycle> waits_for_room_;
    Cause cause_;
    Processor* stepping_ = nullptr;
};

}  // namespace xbench::profile
