#include "riscv/fetch.h"

#include <algorithm>
#include <cmath>

namespace xbench::riscv {
namespace {

constexpr uint32_t kMostLinesAhead = 32;

}  // namespace

void InstructionCache::reset(const Image& image, uint32_t bytes) {
    image_ = &image;
    lines_.assign(image.lines.size(), {.stays_until = bytes ? 0 : ~0ull});
    is_bypassed = false;
    room_ = bytes / 4;
    filled_ = misses_ = owed_ = 0;
}

void InstructionCache::look_ahead(uint32_t line) {
    const uint32_t most = std::min<size_t>(line + kMostLinesAhead, lines_.size());
    uint32_t end = line;
    while (end < most && holds(end)) ++end;
    lines_[line].looked_at = misses_;
    lines_[line].warm_until = end * Image::kLineWords;
}

uint32_t InstructionCache::fetch(uint32_t first, uint32_t last) {
    for (uint32_t line = first / Image::kLineWords; line <= last / Image::kLineWords; ++line) {
        if (holds(line)) continue;
        const Image::Line& size = image_->lines[line];
        owed_ += size.scalar * image_->timing.fetch + size.vector * image_->timing.vector_fetch;
        // Tenstorrent's compiler folds vector code that repeats into replays, so that takes next to no room.
        filled_ += size.vector ? 0 : size.scalar;
        ++misses_;
        lines_[line].stays_until = filled_ + room_;
    }
    const double stall = std::floor(owed_);
    owed_ -= stall;
    return static_cast<uint32_t>(stall);
}

}  // namespace xbench::riscv
