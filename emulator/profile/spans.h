// Puts the processors' waits and the engines' work in the journal, for the timeline.
#pragma once

#include <map>

#include "machine/observer.h"

namespace xbench::profile {

class Spans final : public Observer {
public:
    explicit Spans(Journal& journal) : journal_(journal) {}

    void waited(const Processor& processor, Cycle until) override {
        const Wait wait = processor.now.wait;
        const Span span{processor.site(),          Span::Kind::kWait, static_cast<uint32_t>(wait),
                        processor.now.wait_detail, processor.time,    until};
        add(latest_waits_[processor.number], span, wait == Wait::kCompute ? kLongestPause : 0);
    }

    void works(const tensix::Origin& origin, tensix::Party engine, Cycle begin, Cycle end) override {
        const uint32_t number = tensix::engine_number(engine);
        if (begin == end) return;
        add(latest_work_[{origin.site.core, number}], {origin.site, Span::Kind::kEngine, number, 0, begin, end},
            kLongestPause);
    }

private:
    using Span = Journal::Span;

    // With a span for each Tensix instruction, the journal would be full within a few thousand tiles.
    static constexpr Cycle kLongestPause = 8;

    // `latest` is the place in the journal of the span before it on its track.
    void add(std::optional<size_t>& latest, const Span& span, Cycle longest_pause) {
        Span* before = latest && *latest < journal_.spans.size() ? &journal_.spans[*latest] : nullptr;
        if (before && before->name == span.name && before->detail == span.detail &&
            span.begin <= before->end + longest_pause) {
            before->end = std::max(before->end, span.end);
        } else {
            latest = journal_.spans.size();
            journal_.add(span);
        }
    }

    Journal& journal_;
    std::map<uint32_t, std::optional<size_t>> latest_waits_;                      // by processor
    std::map<std::pair<uint32_t, uint32_t>, std::optional<size_t>> latest_work_;  // by core and engine
};

}  // namespace xbench::profile
