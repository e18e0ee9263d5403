// The compute kernel's windows into its CBs: the pages that it has waited for, and those that it has reserved.
#pragma once

#include <array>

#include "compute/host.h"
#include "compute/tile.h"

namespace xbench::compute {

class Buffers {
public:
    Buffers(Host& host, bool check) : host_(host), check_(check) {}

    void declare(uint32_t cb, Format format, bool backed_by_tensor);
    void note(abi::Trap call, uint32_t cb, uint32_t pages);

    Format format(uint32_t cb) { return buffer(cb).format; }
    // A kernel may name an undeclared CB in a set-up call, so long as it does not rely on that.
    bool same_format(uint32_t a, uint32_t b) { return declared(a) && declared(b) && format(a) == format(b); }
    std::string describe(uint32_t cb) { return declared(cb) ? join("holds ", name_of(format(cb))) : "is not declared"; }
    uint64_t page_offset(uint32_t cb, uint32_t page);
    // Gives the first of them. Packing in order counts pages from the last push.
    uint32_t take_pages(uint32_t cb, uint32_t count) { return (buffer(cb).packed += count) - count; }

    // Offsets are from the read pointer and the write pointer.
    const uint8_t* input(uint32_t cb, uint64_t offset, uint64_t bytes) { return window(cb, offset, bytes, false); }
    uint8_t* output(uint32_t cb, uint64_t offset, uint64_t bytes) { return window(cb, offset, bytes, true); }

private:
    struct Buffer {
        bool declared = false;
        bool backed_by_tensor = false;
        Format format = Format::kBfloat16;
        uint32_t waited = 0, reserved = 0, packed = 0;
    };

    bool declared(uint32_t cb) const { return cb < buffers_.size() && buffers_[cb].declared; }
    Buffer& buffer(uint32_t cb);
    uint8_t* window(uint32_t cb, uint64_t offset, uint64_t bytes, bool write);
    void check_owned(uint32_t cb, uint64_t last_page, bool write);

    Host& host_;
    bool check_;
    std::array<Buffer, abi::kMaxCbs> buffers_{};
};

}  // namespace xbench::compute
