// A typed pointer into this core's L1 that can also be the local end of a Noc transfer.
#pragma once

#include <compare>

#include "xbench/common.h"
#ifndef COMPILE_FOR_TRISC
#include "api/dataflow/endpoints.h"
#endif

namespace xbench {

// On Blackhole a scoped lock only tells tt-metal's NoC debugger what is in use. The emulator knows that already.
struct ScopedLock {
    XBENCH_API ~ScopedLock() {}
};

}  // namespace xbench

template <typename T, typename Address = uintptr_t>
class CoreLocalMem {
public:
    XBENCH_API CoreLocalMem(Address address) : address_(address) {}
    XBENCH_API CoreLocalMem(T* pointer) : address_(xbench::word(pointer)) {}

    XBENCH_API Address get_address() const { return address_; }
    XBENCH_API T* get_unsafe_ptr() const { return reinterpret_cast<T*>(address_); }
    XBENCH_API xbench::ScopedLock scoped_lock(size_t) const { return {}; }

    XBENCH_API T& operator[](uint32_t index) const { return get_unsafe_ptr()[index]; }
    XBENCH_API T& operator*() const { return *get_unsafe_ptr(); }
    XBENCH_API T* operator->() const { return get_unsafe_ptr(); }
    XBENCH_API explicit operator bool() const { return address_; }
    auto operator<=>(const CoreLocalMem&) const = default;

    XBENCH_API CoreLocalMem operator+(ptrdiff_t count) const { return get_unsafe_ptr() + count; }
    XBENCH_API CoreLocalMem operator-(ptrdiff_t count) const { return get_unsafe_ptr() - count; }
    XBENCH_API ptrdiff_t operator-(const CoreLocalMem& other) const {
        return get_unsafe_ptr() - other.get_unsafe_ptr();
    }
    XBENCH_API CoreLocalMem& operator+=(ptrdiff_t count) { return *this = *this + count; }
    XBENCH_API CoreLocalMem& operator-=(ptrdiff_t count) { return *this += -count; }
    XBENCH_API CoreLocalMem& operator++() { return *this += 1; }
    XBENCH_API CoreLocalMem& operator--() { return *this -= 1; }
    XBENCH_API CoreLocalMem operator++(int) { return std::exchange(*this, *this + 1); }
    XBENCH_API CoreLocalMem operator--(int) { return std::exchange(*this, *this + -1); }

private:
    Address address_;
};

#ifndef COMPILE_FOR_TRISC
template <typename T, typename Address>
struct noc_traits_t<CoreLocalMem<T, Address>> : xbench::LocalEnd<noc_traits_t<CoreLocalMem<T, Address>>> {
    XBENCH_API static uint32_t read_address(const CoreLocalMem<T, Address>& memory) { return memory.get_address(); }
    XBENCH_API static uint32_t write_address(const CoreLocalMem<T, Address>& memory) { return memory.get_address(); }
};
#endif
