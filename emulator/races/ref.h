// A shared pointer with no atomic operations and no second allocation: the detector copies several for each transfer.
#pragma once

#include <cstdint>
#include <utility>

namespace xbench::races {

struct Counted {
    Counted() = default;
    Counted(const Counted&) {}
    Counted& operator=(const Counted&) = delete;

    uint32_t references = 0;
};

template <typename T>
class Ref {
public:
    Ref() = default;
    explicit Ref(T* target) : target_(target) {
        if (target_) ++target_->references;
    }
    Ref(const Ref& other) : Ref(other.target_) {}
    Ref(Ref&& other) noexcept : target_(std::exchange(other.target_, nullptr)) {}
    Ref& operator=(Ref other) noexcept {
        std::swap(target_, other.target_);
        return *this;
    }
    ~Ref() {
        if (target_ && --target_->references == 0) release();
    }

    T* get() const { return target_; }
    T& operator*() const { return *target_; }
    T* operator->() const { return target_; }
    explicit operator bool() const { return target_; }
    bool operator==(const Ref&) const = default;

private:
    [[gnu::noinline]] void release() { delete target_; }

    T* target_ = nullptr;
};

}  // namespace xbench::races
