// A processor's instruction cache. The firmware empties it before each launch.
#pragma once

#include <cstdint>
#include <vector>

#include "riscv/image.h"

namespace xbench::riscv {

// It holds the lines that were fetched last, and instructions are given by their index in the image.
class InstructionCache {
public:
    // A processor whose code is in a RAM of its own has no `bytes`, and never waits.
    void reset(const Image& image, uint32_t bytes);

    // The instructions from `first` up to the one that this gives are there. More may be.
    uint32_t warm_until(uint32_t first) {
        if (is_bypassed) [[unlikely]]
            return image_->outside() + 1;
        Line& line = lines_[first / Image::kLineWords];
        if (line.looked_at != misses_) [[unlikely]]
            look_ahead(first / Image::kLineWords);
        return line.warm_until;
    }

    // Brings in those from `first` to `last` that are not there, and gives the stall.
    uint32_t fetch(uint32_t first, uint32_t last);

    bool is_bypassed = false;  // by code that a card would not have

private:
    struct Line {
        uint64_t stays_until = 0;    // a value of `filled_`
        uint64_t looked_at = ~0ull;  // the value of `misses_` for which the next holds
        uint32_t warm_until = 0;
    };

    bool holds(uint32_t line) const { return lines_[line].stays_until > filled_; }
    void look_ahead(uint32_t line);

    const Image* image_ = nullptr;
    std::vector<Line> lines_;
    uint32_t room_ = 0;    // in a card's instructions
    uint64_t filled_ = 0;  // the same
    uint64_t misses_ = 0;
    double owed_ = 0;  // part of a cycle
};

}  // namespace xbench::riscv
