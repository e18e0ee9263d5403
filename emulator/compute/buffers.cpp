#include "compute/buffers.h"

#include <algorithm>

namespace xbench::compute {
namespace {

// The unpackers and the packer address L1 in these units.
constexpr uint32_t kAddressUnit = 16;

// Kernels know it as fifo_wr_tile_ptr, and some move it.
uint32_t& next_page_offset(abi::CbInterface& fifo) { return fifo.unused[0]; }

}  // namespace

void Buffers::declare(uint32_t cb, const Layout& layout, bool backed_by_tensor) {
    buffers_.at(cb) = {.declared = true, .backed_by_tensor = backed_by_tensor, .layout = layout, .copy = {}};
}

void Buffers::note(abi::Trap call, uint32_t cb, uint32_t pages) {
    Buffer& it = buffer(cb);
    if (call == abi::Trap::kCbWait) {
        it.waited = std::max(it.waited, pages);
        it.read_here = true;
    }
    if (call == abi::Trap::kCbPop) {
        it.waited -= std::min(it.waited, pages);
        owing_ -= it.owed && it.owed <= pages;
        it.owed -= std::min(it.owed, pages);
    }
    if (call == abi::Trap::kCbReserve) it.reserved = std::max(it.reserved, pages);
    if (call == abi::Trap::kCbPush) {
        it.reserved -= std::min(it.reserved, pages);
        next_page_offset(host_.cb_interface(cb)) = 0;
    }
}

bool Buffers::reserve_before_pop(uint32_t cb, uint32_t pages, int32_t free) {
    Buffer& it = buffer(cb);
    const int64_t lacking = int64_t{pages} - free;
    if (lacking <= 0 || pages > host_.cb_interface(cb).fifo_num_pages) return false;
    if (!it.read_here && !host_.ever_waits_on(cb)) return false;
    if (!it.owed) {
        const abi::CbInterface& fifo = host_.cb_interface(cb);
        const uint8_t* start = host_.l1(fifo.fifo_limit - fifo.fifo_size, fifo.fifo_size, false);
        it.copy.assign(start, start + fifo.fifo_size);
        ++owing_;
    }
    it.owed = std::max(it.owed, static_cast<uint32_t>(lacking));
    return true;
}

uint32_t Buffers::owing() const {
    if (!owing_) return kNoCb;
    return std::ranges::find_if(buffers_, &Buffer::owed) - buffers_.begin();
}

const Layout& Buffers::layout(uint32_t cb) {
    const Layout& it = buffer(cb).layout;
    if (it.format == Format::kFloat8) throw Unsupported("unpacking or packing fp8_e4m3");
    if (it.rows != it.face_rows && it.face_rows != kFaceSide) throw Unsupported("pages of four partial faces");
    return it;
}

uint64_t Buffers::take_pages(uint32_t cb, uint32_t count) {
    const auto bytes = static_cast<uint32_t>(page_offset(cb, count));
    return (next_page_offset(host_.cb_interface(cb)) += bytes) - bytes;
}

const uint8_t* Buffers::input(uint32_t cb, uint64_t offset, uint64_t bytes) {
    const uint32_t address = window(cb, offset, bytes, false);
    const Buffer& it = buffers_[cb];
    const abi::CbInterface& fifo = host_.cb_interface(cb);
    const uint64_t start = address - (fifo.fifo_limit - fifo.fifo_size);
    if (it.owed && start + bytes <= it.copy.size()) return it.copy.data() + start;
    return host_.l1(address, static_cast<uint32_t>(bytes), false);
}

uint8_t* Buffers::output(uint32_t cb, uint64_t offset, uint64_t bytes) {
    return host_.l1(window(cb, offset, bytes, true), static_cast<uint32_t>(bytes), true);
}

uint64_t Buffers::page_offset(uint32_t cb, uint32_t page) {
    buffer(cb);
    return uint64_t{page} * host_.cb_interface(cb).fifo_page_size;
}

Buffers::Buffer& Buffers::buffer(uint32_t cb) {
    if (!declared(cb)) throw Fault(join("CB ", cb, " is not declared on this core"));
    return buffers_[cb];
}

uint32_t Buffers::window(uint32_t cb, uint64_t offset, uint64_t bytes, bool write) {
    const abi::CbInterface& fifo = host_.cb_interface(cb);
    const uint64_t pointer = write ? fifo.fifo_wr_ptr : fifo.fifo_rd_ptr;
    if (fifo.fifo_page_size % kAddressUnit && enforced()) {
        throw Fault(Guard::kTiles, join("CB ", cb, " has pages of ", fifo.fifo_page_size,
                                        " bytes, but a compute kernel needs a multiple of ", kAddressUnit));
    }
    check_owned(cb, (offset + bytes - 1) / std::max(fifo.fifo_page_size, 1u), write);
    const uint64_t end = pointer + offset + bytes;
    if (end > fifo.fifo_limit && (end > UINT32_MAX || enforced())) {
        throw Fault(enforced() ? Guard::kTiles : Guard::kNone,
                    join("a ", name_of(format(cb)), " tile ends ", end - fifo.fifo_limit, " bytes past the end of CB ",
                         cb, ", which has ", fifo.fifo_num_pages, " pages of ", fifo.fifo_page_size,
                         " bytes. Tile indices do not wrap"));
    }
    return static_cast<uint32_t>(pointer + offset);
}

// A kernel that has made no call for this CB may know by other means that its pages are ready. It is wrong only if
// they are not. A tensor's shard is there from the start, and needs no call at all.
void Buffers::check_owned(uint32_t cb, uint64_t last_page, bool write) {
    const Buffer& it = buffer(cb);
    const uint32_t owned = write ? it.reserved : it.waited;
    if (last_page < owned || it.backed_by_tensor) return;
    const uint32_t filled = host_.cb_state(cb).filled;
    if (!owned && last_page < (write ? host_.cb_interface(cb).fifo_num_pages - filled : filled)) return;
    if (!enforced()) return;
    throw Fault(Guard::kTiles, join("page ", last_page, " of CB ", cb,
                                    write ? " is packed, but cb_reserve_back" : " is read, but cb_wait_front",
                                    " covers ", owned, owned == 1 ? " page" : " pages"));
}

}  // namespace xbench::compute
