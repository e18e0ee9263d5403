// Ranges of a tensor's pages, for range-based loops.
#pragma once

#include "xbench/trap.h"

namespace tensor_accessor {

class Page {
public:
    XBENCH_API Page(uint64_t address, uint32_t id) : address_(address), id_(id) {}
    XBENCH_API uint64_t noc_addr() const { return address_; }
    XBENCH_API uint32_t page_id() const { return id_; }

private:
    uint64_t address_;
    uint32_t id_;
};

}  // namespace tensor_accessor

namespace xbench {

// Positions `first` to `last` of a Source, which has exists(position) and page(position).
template <typename Source>
class PageRange {
public:
    class iterator {
    public:
        XBENCH_API iterator(const Source& source, uint32_t position, uint32_t last)
            : source_(source), position_(position), last_(last) {
            settle();
        }
        XBENCH_API const tensor_accessor::Page& operator*() const { return page_; }
        XBENCH_API const tensor_accessor::Page* operator->() const { return &page_; }
        XBENCH_API bool operator==(const iterator& other) const { return position_ == other.position_; }
        XBENCH_API bool operator<(const iterator& other) const { return position_ < other.position_; }
        XBENCH_API iterator& operator+=(uint32_t steps) {
            position_ += steps;
            settle();
            return *this;
        }
        XBENCH_API iterator operator+(uint32_t steps) const { return iterator(*this) += steps; }
        XBENCH_API iterator& operator++() { return *this += 1; }
        XBENCH_API iterator operator++(int) {
            const iterator before = *this;
            ++*this;
            return before;
        }

    private:
        XBENCH_API void settle() {
            while (position_ < last_ && !source_.exists(position_)) ++position_;
            if (position_ < last_) {
                page_ = source_.page(position_);
            } else {
                position_ = last_;
            }
        }

        Source source_;
        uint32_t position_, last_;
        tensor_accessor::Page page_{0, 0};
    };

    XBENCH_API PageRange(Source source, uint32_t first, uint32_t last) : source_(source), first_(first), last_(last) {}
    XBENCH_API iterator begin() const { return {source_, first_, last_}; }
    XBENCH_API iterator end() const { return {source_, last_, last_}; }

private:
    Source source_;
    uint32_t first_, last_;
};

template <typename Accessor>
struct TensorPages {
    const Accessor* tensor;
    uint8_t noc;

    XBENCH_API bool exists(uint32_t) const { return true; }
    XBENCH_API tensor_accessor::Page page(uint32_t id) const { return {tensor->get_noc_addr(id, 0, noc), id}; }
};

template <typename Accessor>
struct ShardPages {
    using DSpec = typename Accessor::DSpec;
    const Accessor* tensor;
    uint32_t shard;
    uint8_t noc;

    XBENCH_API bool exists(uint32_t position) const { return DSpec::page_at(shard, position) < DSpec::tensor_volume(); }
    XBENCH_API tensor_accessor::Page page(uint32_t position) const {
        return {tensor->get_shard_noc_addr(shard, position * tensor->get_aligned_page_size(), noc),
                DSpec::page_at(shard, position)};
    }
};

}  // namespace xbench
