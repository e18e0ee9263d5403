// A circular buffer under its newer name, whose pages are called entries.
#pragma once

#include "xbench/buffer.h"
#if __has_include("api/dataflow/dfb_binding_token.h")
#include "api/dataflow/dfb_binding_token.h"
#endif

namespace xbench {

template <bool Writable>
struct LockedEntries : ScopedLock {
    uint32_t address;

    template <typename T = uint32_t>
    XBENCH_API CoreLocalMem<std::conditional_t<Writable, T, const T>> get_ptr() const {
        return address;
    }
};

}  // namespace xbench

class DataflowBuffer : public xbench::Buffer {
public:
    XBENCH_API constexpr DataflowBuffer(uint16_t cb) : Buffer(cb) {}
    // From a generated binding, which converts to its index.
    template <template <auto, auto> typename Token, auto Producer, auto Consumer>
    XBENCH_API constexpr DataflowBuffer(Token<Producer, Consumer> token) : Buffer(token) {}

    XBENCH_API constexpr uint16_t get_id() const { return cb_; }
    XBENCH_API uint32_t get_entry_size() const { return fifo().fifo_page_size; }
    XBENCH_API uint32_t get_stride_size() const { return fifo().fifo_page_size; }
    XBENCH_API uint32_t get_total_num_entries() const { return fifo().fifo_num_pages; }
    XBENCH_API uint32_t get_local_num_entries() const { return fifo().fifo_num_pages; }
    XBENCH_API uint32_t get_total_size_bytes() const { return fifo().fifo_size; }
    XBENCH_API uint32_t get_local_size_bytes() const { return fifo().fifo_size; }

    XBENCH_API constexpr uint32_t get_tile_r_dim() const { return unpack_tile_r_dim[cb_]; }
    XBENCH_API constexpr uint32_t get_tile_c_dim() const { return unpack_tile_c_dim[cb_]; }
    XBENCH_API constexpr uint32_t get_face_r_dim() const { return unpack_tile_face_r_dim[cb_]; }
    XBENCH_API constexpr uint32_t get_tile_num_faces() const { return ::get_tile_num_faces(cb_); }

    XBENCH_API void evil_set_write_ptr(uint32_t address) const { fifo().fifo_wr_ptr = address << cb_addr_shift; }
    XBENCH_API void evil_set_read_ptr(uint32_t address) const { fifo().fifo_rd_ptr = address << cb_addr_shift; }
    XBENCH_API xbench::LockedEntries<true> scoped_write_lock(uint16_t = 1) const { return {{}, fifo().fifo_wr_ptr}; }
    XBENCH_API xbench::LockedEntries<false> scoped_read_lock(uint16_t = 1) const { return {{}, fifo().fifo_rd_ptr}; }

    // Only later chips have credits to settle.
    XBENCH_API void finish() const {}
#ifndef COMPILE_FOR_TRISC
    XBENCH_API void write_barrier(const Noc& noc) const { noc.async_write_barrier(); }
#endif
};

#ifndef COMPILE_FOR_TRISC
using DataflowBufferArgs = xbench::OffsetArgs;

template <>
struct noc_traits_t<DataflowBuffer> : xbench::BufferEnd {};
#endif
