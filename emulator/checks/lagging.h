// What a compute processor has said, as each of its instructions finds it. They run after it has moved on.
#pragma once

#include <algorithm>
#include <vector>

#include "machine/core.h"

namespace xbench::checks {

enum ComputeThread : uint16_t { kUnpack, kMath, kPack };

template <typename T>
class Lagging {
public:
    // From the processor's next push on.
    void set(const Processor& processor, const T& value) {
        const uint64_t ticket = ticket_of(processor);
        if (!later_.empty() && later_.back().ticket == ticket) return void(later_.back().value = value);
        if (later_.size() >= kMostAhead) at(ticket - kMostAhead);
        later_.push_back({ticket, value});
    }

    // Tickets must not go back.
    const T& at(uint64_t ticket) {
        if (later_.empty() || later_.front().ticket > ticket) return now_;
        const auto next = std::ranges::find_if(later_, [&](const Change& it) { return it.ticket > ticket; });
        now_ = next[-1].value;
        later_.erase(later_.begin(), next);
        return now_;
    }

    static uint64_t ticket_of(const Processor& processor) {
        return processor.core->coprocessor->origin_of(processor.caller()).ticket;
    }

private:
    // More than a thread's queue holds.
    static constexpr size_t kMostAhead = 64;

    struct Change {
        uint64_t ticket;
        T value;
    };

    T now_{};
    std::vector<Change> later_;
};

}  // namespace xbench::checks
