// For objects that come and go by the million. Only the simulation's thread may make and delete them.
#pragma once

#include <cstddef>
#include <new>
#include <utility>

namespace xbench {

template <typename T>
class Pooled {
#ifndef __SANITIZE_ADDRESS__
public:
    static void* operator new(size_t) {
        if (!free_) [[unlikely]]
            add_block();
        ++live_;
        return std::exchange(free_, *static_cast<void**>(free_));
    }

    static void operator delete(void* object) {
        *static_cast<void**>(object) = std::exchange(free_, object);
        if (--live_ == 0 && blocks_) [[unlikely]]
            free_blocks();
    }

private:
    static constexpr size_t kInBlock = 512;

    // A block starts with the address of the one before.
    static void add_block() {
        auto* block = static_cast<std::byte*>(::operator new(sizeof(void*) + kInBlock * sizeof(T)));
        *reinterpret_cast<void**>(block) = std::exchange(blocks_, block);
        for (size_t n = kInBlock; n--;) {
            void* object = block + sizeof(void*) + n * sizeof(T);
            *static_cast<void**>(object) = std::exchange(free_, object);
        }
    }

    static void free_blocks() {
        while (blocks_) ::operator delete(std::exchange(blocks_, *static_cast<void**>(blocks_)));
        free_ = nullptr;
    }

    static inline void *free_ = nullptr, *blocks_ = nullptr;
    static inline size_t live_ = 0;
#endif
};

}  // namespace xbench
