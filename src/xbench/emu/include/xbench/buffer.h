// What CircularBuffer and DataflowBuffer share. On Blackhole they are the same thing under two names.
#pragma once

#include "api/core_local_mem.h"

namespace xbench {

class Buffer {
public:
    XBENCH_API constexpr explicit Buffer(uint32_t cb) : cb_(cb) {}

    XBENCH_API void reserve_back(int32_t pages) const { cb_reserve_back(cb_, pages); }
    XBENCH_API void push_back(int32_t pages) const { cb_push_back(cb_, pages); }
    XBENCH_API void wait_front(int32_t pages) const { cb_wait_front(cb_, pages); }
    XBENCH_API void pop_front(int32_t pages) const { cb_pop_front(cb_, pages); }
    XBENCH_API bool pages_reservable_at_back(int32_t pages) const { return cb_pages_reservable_at_back(cb_, pages); }
    XBENCH_API bool pages_available_at_front(int32_t pages) const { return cb_pages_available_at_front(cb_, pages); }

    XBENCH_API uint32_t get_write_ptr() const { return fifo().fifo_wr_ptr >> cb_addr_shift; }
    XBENCH_API uint32_t get_read_ptr() const { return fifo().fifo_rd_ptr >> cb_addr_shift; }
    XBENCH_API constexpr uint32_t get_tile_size() const { return ::get_tile_size(cb_); }
    XBENCH_API constexpr uint32_t get_tile_hw() const { return ::get_tile_hw(cb_); }
    XBENCH_API constexpr DataFormat get_dataformat() const { return ::get_dataformat(cb_); }

    XBENCH_API uint32_t get_tile_address(uint32_t tile) const {
        return fifo().fifo_rd_ptr + tile * fifo().fifo_page_size;
    }
    template <typename T = uint32_t>
    XBENCH_API T read_tile_value(uint32_t tile, uint32_t index) const {
        return reinterpret_cast<volatile T*>(get_tile_address(tile))[index];
    }

protected:
    XBENCH_API abi::CbInterface& fifo() const { return xbench::fifo(cb_); }

    uint32_t cb_;
};

#ifndef COMPILE_FOR_TRISC
struct BufferEnd : LocalEnd<BufferEnd> {
    XBENCH_API static uint32_t read_address(const Buffer& buffer) { return buffer.get_read_ptr(); }
    XBENCH_API static uint32_t write_address(const Buffer& buffer) { return buffer.get_write_ptr(); }
};
#endif

}  // namespace xbench
