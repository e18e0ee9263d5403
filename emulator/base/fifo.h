// A queue in one ring, for small records that come and go by the million.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace xbench {

template <typename Record>
class Fifo {
public:
    bool empty() const { return taken_ == given_; }
    const Record& front() const { return ring_[taken_ & mask_]; }
    void pop() { ++taken_; }

    void push(const Record& record) {
        if (given_ - taken_ > mask_) [[unlikely]]
            grow();
        ring_[given_++ & mask_] = record;
    }
    // So that a queue which is mostly empty stays in the host's cache.
    void rewind() { taken_ = given_ = 0; }

private:
    // Each record is then in both of the places that it may have.
    [[gnu::noinline]] void grow() {
        ring_.resize(2 * (mask_ + 1));
        std::copy_n(ring_.begin(), mask_ + 1, ring_.begin() + mask_ + 1);
        mask_ = ring_.size() - 1;
    }

    size_t taken_ = 0, given_ = 0, mask_ = 15;
    std::vector<Record> ring_ = std::vector<Record>(mask_ + 1);
};

}  // namespace xbench
