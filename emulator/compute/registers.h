// The tile registers, and the handshake by which math and the packer take turns with each half of them.
#pragma once

#include <array>
#include <memory>

#include "compute/host.h"
#include "compute/pipeline.h"
#include "compute/tile.h"

namespace xbench::compute {

struct Register {
    Tile tile;
    bool written;  // since it was last released; until then it reads as zero
    bool packed;
    bool reduced;  // the matrix unit's last work on it was a reduction
};

class Registers {
public:
    Registers(Host& host, Pipeline& pipeline) : host_(host), pipeline_(pipeline) {}

    void configure(bool wide, bool full_sync);
    void set_wide(bool wide) { wide_ = wide; }
    bool wide() const { return wide_; }
    uint32_t capacity() const { return total() / sections_; }

    void acquire();
    void commit();
    void wait();
    void release();
    void finish() const;

    const Register& read(uint32_t index);  // by math
    Register& write(uint32_t index);
    const Register& pack(uint32_t index);
    // The vector unit works for math, or for the packer's thread once math has handed the registers over.
    Register& for_vector(uint32_t index, bool writes);

    // The packer is stuck from now until resume_packer(), so math has only the sections that are free already.
    void stall_packer() { stalled_at_ = std::min(stalled_at_, releases_); }
    void resume_packer() { stalled_at_ = kNotStalled; }
    bool math_is_stalled() const { return stalled_at_ != kNotStalled && commits_ >= stalled_at_ + sections_; }

private:
    bool enforced() const { return host_.enforces(Guard::kRegisters); }

    static constexpr uint32_t kNarrowTiles = 16;
    static constexpr uint64_t kNotStalled = UINT64_MAX;

    uint32_t total() const { return wide_ ? kNarrowTiles / 2 : kNarrowTiles; }
    Register& at(uint64_t turn, uint32_t index);
    Register& for_math(uint32_t index);

    Host& host_;
    Pipeline& pipeline_;
    bool wide_ = false;
    uint32_t sections_ = 2;
    uint64_t commits_ = 0, releases_ = 0, stalled_at_ = kNotStalled;
    bool acquired_ = false, waited_ = false;
    std::array<Cycle, 2> committed_at_{}, released_at_{};
    std::array<std::unique_ptr<Register>, kNarrowTiles> registers_;  // made when first used
};

}  // namespace xbench::compute
