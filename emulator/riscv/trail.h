// The loads and stores of L1 that the interpreter has made on its fast path, as runs of adjacent bytes.
#pragma once

#include <array>
#include <cstdint>
#include <deque>

#include "machine/l1.h"

namespace xbench::riscv {

class Trail {
public:
    enum Kind : uint8_t { kLoad, kStore, kSameStore };  // the last leaves the bytes as they were
    struct Run {
        Range range;
        uint32_t index, ra;  // of its first instruction
        Kind kind;
        uint8_t streak;  // how many runs lead up to it
    };

    Trail() { clear(); }
    Trail(const Trail&) : Trail() {}
    Trail& operator=(const Trail&) = delete;

    // Whether the access continues the run that is open.
    bool extends(Kind kind, uint32_t address, uint32_t bytes) {
        if (*open_ends_[kind] != address) return false;
        *open_ends_[kind] += bytes;
        return true;
    }
    // Nothing after a load that `steers` joins a run from before it, since the load may be a wait.
    [[gnu::cold]] void add(Kind kind, uint32_t address, uint32_t bytes, uint32_t index, uint32_t ra, bool steers);

    const std::deque<Run>& runs() const { return runs_; }
    void clear();

private:
    void seal();

    std::deque<Run> runs_;
    size_t sealed_ = 0;
    uint32_t nowhere_ = ~0u;
    std::array<uint32_t*, 3> open_ends_;
};

}  // namespace xbench::riscv
