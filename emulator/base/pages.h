// Zeroed memory that costs nothing until it is touched.
#pragma once

#include <sys/mman.h>
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size)
#define ASAN_UNPOISON_MEMORY_REGION(start, size)
#endif

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <new>
#include <utility>

namespace xbench {

class Pages {
public:
    Pages() = default;
    explicit Pages(size_t size) : size_(size) {
        void* start = mmap(nullptr, size + 2 * kPageBytes, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (start == MAP_FAILED) throw std::bad_alloc();
        data_ = static_cast<uint8_t*>(start) + kPageBytes;
        // The sanitizer knows nothing of mapped memory, so it is told of a margin at each end.
        ASAN_POISON_MEMORY_REGION(start, kPageBytes);
        ASAN_POISON_MEMORY_REGION(data_ + size, kPageBytes);
    }
    Pages(Pages&& other) noexcept { *this = std::move(other); }
    Pages& operator=(Pages&& other) noexcept {
        std::swap(data_, other.data_);
        std::swap(size_, other.size_);
        return *this;
    }
    ~Pages() {
        if (!data_) return;
        ASAN_UNPOISON_MEMORY_REGION(data_ - kPageBytes, kPageBytes);
        ASAN_UNPOISON_MEMORY_REGION(data_ + size_, kPageBytes);
        munmap(data_ - kPageBytes, size_ + 2 * kPageBytes);
    }

    // Pages that hold nothing stay untouched.
    void grow(size_t size) {
        Pages larger(size);
        for (size_t at = 0; at < size_; at += kPageBytes) {
            const size_t bytes = std::min(kPageBytes, size_ - at);
            if (std::any_of(data_ + at, data_ + at + bytes, std::identity{}))
                std::memcpy(larger.data_ + at, data_ + at, bytes);
        }
        *this = std::move(larger);
    }

    uint8_t* data() const { return data_; }
    size_t size() const { return size_; }

private:
    static constexpr size_t kPageBytes = 4096;

    uint8_t* data_ = nullptr;
    size_t size_ = 0;
};

}  // namespace xbench
