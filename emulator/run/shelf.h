// The tapes of launches that a script repeats.
#pragma once

#include <unordered_map>

#include "run/tape.h"

namespace xbench {

class Shelf {
public:
    static constexpr size_t kMostBytes = 256 << 20, kMostBytesOfOne = kMostBytes / 4;

    Shelf() = default;
    Shelf(const Shelf&) = delete;

    // Null unless there is one to play.
    std::shared_ptr<const Tape> tape_for(const Launch& launch, const Memories& memories);

    // The rest concern the launch that was last asked about, which is being simulated.

    // How long its tape may be. Zero if none is wanted.
    size_t room();
    // Null if it could not be made.
    void keep(const Launch& launch, std::shared_ptr<const Tape> tape);
    void note_miss() { ++latest_->misses; }

private:
    // A kernel that looks at its data would spoil each tape in turn.
    static constexpr uint32_t kMostMisses = 3;
    static constexpr size_t kMostLaunches = 1 << 16;

    struct Entry {
        uint64_t seen_at = 0, seen_before = 0;
        uint32_t misses = 0;
        std::unique_ptr<const Launch> launch;
        std::shared_ptr<const Tape> tape;
    };

    void drop_tape(Entry& entry);

    std::unordered_map<size_t, Entry> entries_;  // by the launch's hash
    Entry* latest_ = nullptr;
    uint64_t launches_ = 0;
    size_t bytes_ = 0;
};

}  // namespace xbench
