// The loads and stores of L1 that the interpreter has made on its fast path, as runs of adjacent bytes.
#pragma once

#include <array>
#include <cstdint>
#include <deque>

#include "riscv/footprint.h"

namespace xbench::riscv {

class Trail {
public:
    using Kind = Run::Kind;
    // A kernel that gathers or sorts would make a run for each access. Past this many, only its footprint is kept.
    static constexpr size_t kMostInOrder = 256;

    Trail() { clear(); }
    Trail(const Trail&) : Trail() {}
    Trail& operator=(const Trail&) = delete;

    // For each kind, the address that continues the run which is open. The interpreter moves it on by itself, and keeps
    // it where that is quickest.
    using Ends = std::array<uint32_t, 3>;
    static constexpr Ends kNoEnds{~0u, ~0u, ~0u};

    // Nothing after a load that `steers` joins a run from before it, since the load may be a wait.
    [[gnu::noinline]] void add(Ends& ends, Kind kind, uint32_t address, uint32_t bytes, uint32_t index, uint32_t ra,
                               bool steers);

    bool empty() const { return runs_.empty(); }
    // Only the first kMostInOrder are in the order in which they began. The next call must be `clear`.
    const std::deque<Run>& runs();
    void clear();

private:
    void take_ends();
    void seal();

    std::deque<Run> runs_;
    Footprint footprint_;
    bool is_scattered_ = false;
    size_t sealed_ = 0;
    Ends* ends_ = nullptr;
    std::array<Run*, 3> open_{};
};

}  // namespace xbench::riscv
