// What the kernel's init and reconfig calls have set the hardware up for. On a card, an operation that does not match
// gives wrong values or hangs.
#pragma once

#include <algorithm>
#include <array>
#include <bitset>

#include "compute/buffers.h"
#include "compute/host.h"
#include "compute/vector.h"

namespace xbench::compute {

class Setup {
public:
    Setup(Host& host, Buffers& buffers) : host_(host), buffers_(buffers) {}

    void start_up(uint32_t src_a_cb, uint32_t src_b_cb, uint32_t packer_cb);
    void init(Mode mode, const Details& details);
    void init_vector(uint32_t function);
    // Gives whether anything was done.
    bool set_format(Port port, uint32_t old_cb, uint32_t new_cb);
    void set_shape(Port port, uint32_t cb) { shape_cbs_.at(static_cast<size_t>(port)) = cb; }
    void set_pack_layout(PackLayout layout) { pack_layout_ = layout; }

    // What the unpacker's init said, and what math's said.
    const Details& unpacking() const { return unpack_.details; }
    bool accumulates() const { return math_.details.flags & kAccumulate; }
    uint32_t phases() const { return std::clamp(math_.details.flags >> kPhasesShift, 1u, 4u); }

    void require(Mode mode) const;
    void require_block(uint32_t columns, uint32_t rows) const;
    void require_vector(uint32_t function) const;
    void require_pack_layout(PackLayout layout) const;
    void require_faces(Port port, uint32_t cb) const;
    // Gives the CB's format.
    Format require_format(Port port, uint32_t cb) const;

private:
    bool enforced() const { return host_.enforces(Guard::kInit); }

    struct Init {
        Mode mode;
        Details details;
    };

    void require_started() const;

    Host& host_;
    Buffers& buffers_;
    bool started_ = false;
    Init unpack_, math_;
    std::array<uint32_t, 3> format_cbs_{}, shape_cbs_{};  // by Port
    PackLayout pack_layout_ = PackLayout::kTiles;
    std::bitset<128> vector_inits_;
};

}  // namespace xbench::compute
