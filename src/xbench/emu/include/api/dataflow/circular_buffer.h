// The object form of the circular-buffer calls.
#pragma once

#include "xbench/buffer.h"

class CircularBuffer : public xbench::Buffer {
public:
    enum class AddrSelector { WRITE_PTR, READ_PTR };

    XBENCH_API constexpr explicit CircularBuffer(uint32_t cb) : Buffer(cb) {}
    XBENCH_API constexpr uint32_t get_cb_id() const { return cb_; }
    XBENCH_API xbench::ScopedLock scoped_lock() const { return {}; }
};

#ifndef COMPILE_FOR_TRISC
template <>
struct noc_traits_t<CircularBuffer> : xbench::BufferEnd {};

// A transfer reads a CB at its read pointer and writes it at its write pointer, unless `use` picks one.
template <CircularBuffer::AddrSelector Pointer>
struct CircularBufferView {
    const CircularBuffer& cb;
    XBENCH_API constexpr explicit CircularBufferView(const CircularBuffer& buffer) : cb(buffer) {}
};

template <CircularBuffer::AddrSelector Pointer>
XBENCH_API constexpr CircularBufferView<Pointer> use(const CircularBuffer& cb) {
    return CircularBufferView<Pointer>(cb);
}

template <CircularBuffer::AddrSelector Pointer>
struct noc_traits_t<CircularBufferView<Pointer>> : xbench::LocalEnd<noc_traits_t<CircularBufferView<Pointer>>> {
    XBENCH_API static uint32_t read_address(CircularBufferView<Pointer> view) {
        return Pointer == CircularBuffer::AddrSelector::READ_PTR ? view.cb.get_read_ptr() : view.cb.get_write_ptr();
    }
    XBENCH_API static uint32_t write_address(CircularBufferView<Pointer> view) { return read_address(view); }
};
#endif
