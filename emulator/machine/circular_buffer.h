// A CB, and the two registers that count its pages.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "base/bits.h"
#include "base/l1.h"
#include "tensix/formats.h"

namespace xbench {

// Its writer may be ahead of its reader in modelled time, so it keeps the values that it had before.
class PageCount {
public:
    struct Value {
        uint32_t total = 0;  // without the wrap at 16 bits that kernels allow for
        uint32_t stored = 0;
        Cycle since = 0;
    };

    const Value& latest() const { return later_.empty() ? first_ : later_.back(); }
    uint32_t total() const { return latest().total; }
    // The total that a kernel means by these 16 bits.
    uint32_t total_for(uint32_t stored) const { return total() + static_cast<int16_t>(stored - latest().stored); }

    const Value& at(Cycle time) const {
        const auto next = std::ranges::upper_bound(later_, time, {}, &Value::since);
        return next == later_.begin() ? first_ : next[-1];
    }

    bool has_reached(uint32_t wanted) const { return static_cast<int32_t>(total() - wanted) >= 0; }
    // It must have.
    Cycle reaches_at(uint32_t wanted) const {
        const auto is_enough = [wanted](const Value& it) { return static_cast<int32_t>(it.total - wanted) >= 0; };
        return is_enough(first_) ? 0 : std::ranges::find_if(later_, is_enough)->since;
    }

    // Nobody asks about a time before `past` again.
    void store(uint32_t stored, Cycle time, Cycle past) {
        const Value value{total_for(stored), stored, std::max(time, latest().since)};
        first_ = at(past);
        later_.erase(later_.begin(), std::ranges::upper_bound(later_, past, {}, &Value::since));
        later_.push_back(value);
    }

    const void* writer = nullptr;

private:
    Value first_;
    std::vector<Value> later_;
};

struct CircularBuffer {
    Range range;
    uint32_t pages = 0;  // zero if it is undeclared
    bool backed_by_tensor = false;
    tensix::Format format{};
    uint32_t face_rows = 0, faces = 0;  // of its tiles
    PageCount pushed, popped;

    uint32_t page_bytes() const { return range.size() / std::max(pages, 1u); }
    int32_t filled() const { return static_cast<int32_t>(pushed.total() - popped.total()); }
};

// A reserve, a wait, a push or a pop.
struct CbCall {
    uint32_t cb, pages;
    bool at_back;    // it is a reserve or a push
    uint32_t count;  // of the pages that the caller has pushed so far, or else popped
    // By the caller's own pointers, in bytes.
    uint32_t pointer, page_bytes, limit;

    Range range() const {
        const auto in_l1 = [](uint64_t address) {
            return static_cast<uint32_t>(std::min<uint64_t>(address, L1::kBytes));
        };
        return {in_l1(pointer), in_l1(pointer + uint64_t{pages} * page_bytes)};
    }
};

}  // namespace xbench
