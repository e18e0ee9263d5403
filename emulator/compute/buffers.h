// The compute kernel's windows into its CBs: the pages that it has waited for, and those that it has reserved.
#pragma once

#include <array>
#include <vector>

#include "compute/host.h"
#include "compute/tile.h"

namespace xbench::compute {

class Buffers {
public:
    explicit Buffers(Host& host) : host_(host) {}

    void declare(uint32_t cb, const Layout& layout, bool backed_by_tensor);
    void note(abi::Trap call, uint32_t cb, uint32_t pages);

    // On the chip only the packer waits for room, while the unpacker goes on and pops. So a kernel may reserve pages
    // that it has yet to pop itself. Gives whether this is such a reserve; the unpacker then reads a copy of the pages.
    bool reserve_before_pop(uint32_t cb, uint32_t pages, int32_t free);
    bool owes_pop(uint32_t cb) const { return declared(cb) && buffers_[cb].owed; }
    // The first CB of which that is so, or kNoCb.
    uint32_t owing() const;

    bool declared(uint32_t cb) const { return cb < buffers_.size() && buffers_[cb].declared; }
    const Layout& layout(uint32_t cb);
    uint32_t face_rows(uint32_t cb) { return buffer(cb).layout.face_rows; }
    Format format(uint32_t cb) { return buffer(cb).layout.format; }
    // A kernel may name an undeclared CB in a set-up call, so long as it does not rely on that.
    bool same_format(uint32_t a, uint32_t b) { return declared(a) && declared(b) && format(a) == format(b); }
    std::string describe(uint32_t cb) { return declared(cb) ? join("holds ", name_of(format(cb))) : "is not declared"; }
    uint64_t page_offset(uint32_t cb, uint32_t page);
    // Gives the offset of the first of them. Packing in order counts pages from the last push.
    uint64_t take_pages(uint32_t cb, uint32_t count);

    // Offsets are from the read pointer and the write pointer.
    const uint8_t* input(uint32_t cb, uint64_t offset, uint64_t bytes);
    uint8_t* output(uint32_t cb, uint64_t offset, uint64_t bytes);

private:
    bool enforced() const { return host_.enforces(Guard::kTiles); }

    struct Buffer {
        bool declared = false;
        bool backed_by_tensor = false;
        bool read_here = false;  // the kernel has waited on it, so it is the consumer
        Layout layout;
        uint32_t waited = 0, reserved = 0;
        uint32_t owed = 0;          // pages that must be popped before the packer has the room that it reserved
        std::vector<uint8_t> copy;  // of the whole CB, while that is so
    };

    Buffer& buffer(uint32_t cb);
    // Gives the address of these bytes, once it has checked that the kernel may touch them.
    uint32_t window(uint32_t cb, uint64_t offset, uint64_t bytes, bool write);
    void check_owned(uint32_t cb, uint64_t last_page, bool write);

    Host& host_;
    uint32_t owing_ = 0;  // how many CBs owe a pop
    std::array<Buffer, abi::kMaxCbs> buffers_{};
};

}  // namespace xbench::compute
