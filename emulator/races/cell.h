// What is known of some bytes: the write that gave them their value, and who has used that value since.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "races/access.h"

namespace xbench::races {

// A reference to an access, with a flag in its lowest bit. Each transfer may leave two cells, so words count.
class Marked {
public:
    Marked() = default;
    Marked(Access& access, bool mark) : bits_(reinterpret_cast<uintptr_t>(&access) | mark) { ++access.references; }
    Marked(const Marked& other) : bits_(other.bits_) {
        if (bits_) ++get()->references;
    }
    Marked(Marked&& other) noexcept : bits_(std::exchange(other.bits_, 0)) {}
    Marked& operator=(Marked other) noexcept { return std::swap(bits_, other.bits_), *this; }
    ~Marked() {
        if (bits_ && --get()->references == 0) delete get();
    }

    Access* get() const { return reinterpret_cast<Access*>(bits_ & ~uintptr_t{1}); }
    Access& operator*() const { return *get(); }
    Access* operator->() const { return get(); }
    explicit operator bool() const { return bits_; }
    bool mark() const { return bits_ & 1; }
    bool operator==(const Marked&) const = default;

private:
    uintptr_t bits_ = 0;
};

class Cell {
public:
    // A read of the value or, if it is marked, a write of the same value again.
    using Use = Marked;

    Access* writer() const { return writer_.get(); }
    bool is_rewritten() const { return writer_.mark(); }
    // A transfer of other bytes that may land after the writer.
    Access* rival() const { return more_ ? more_->rival.get() : nullptr; }

    void set_writer(Access& access, bool is_rewritten) { writer_ = {access, is_rewritten}; }
    // It has no uses afterwards.
    void start_again(Ref<Access> rival) {
        few_ = {};
        more_ = rival ? Ref(new More{{}, {}, std::move(rival), {}}) : Ref<More>{};
    }

    std::span<const Use> uses() const {
        return more_ ? std::span<const Use>(more_->uses) : std::span(few_.data(), bool(few_[0]) + bool(few_[1]));
    }
    void add(Use use) {
        if (more_ || few_[1]) return own_more().uses.push_back(std::move(use));
        few_[bool(few_[0])] = std::move(use);
    }
    void replace(size_t index, Use use) { (more_ ? own_more().uses[index] : few_[index]) = std::move(use); }
    // Of more than two.
    void drop_oldest() { own_more().uses.erase(own_more().uses.begin()); }

    bool operator==(const Cell& other) const {
        return writer_ == other.writer_ && rival() == other.rival() && std::ranges::equal(uses(), other.uses());
    }

private:
    // Cells share it until one changes.
    struct More : Counted, Pooled<More> {
        Ref<Access> rival;
        std::vector<Use> uses;
    };

    More& own_more() {
        if (more_ && more_->references > 1) more_ = Ref(new More(*more_));
        if (more_) return *more_;
        more_ = Ref(new More);
        more_->uses.reserve(4 * few_.size());
        std::ranges::move(few_, std::back_inserter(more_->uses));
        return *more_;
    }

    Marked writer_;
    std::array<Use, 2> few_;
    Ref<More> more_;
};

}  // namespace xbench::races
