// What a launch leaves for the user: bytes moved, printed lines and, if asked for, a timeline.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "base/bits.h"
#include "base/fault.h"

namespace xbench {

struct Journal {
    // These bound the memory and the files of a kernel that prints or waits in a long loop.
    static constexpr size_t kMaxPrints = 100'000;
    static constexpr size_t kMaxSpans = 500'000;

    struct Traffic {
        uint64_t dram_read = 0, dram_write = 0, l1_read = 0, l1_write = 0, multicast = 0;
        uint64_t reads = 0, writes = 0;  // requests that move data
    };
    struct Print {
        using Value = std::pair<uint32_t, std::variant<uint64_t, std::string>>;  // with its abi::PrintKind
        Site site;
        std::string format;
        std::vector<Value> values;
    };
    struct Span {
        enum class Kind : uint8_t { kWait, kZone, kMark, kEngine };
        Site site;
        Kind kind;
        uint32_t name;    // a Wait, an index into `names`, or an engine's number
        uint64_t detail;  // the CB or the address waited on, or a mark's value
        Cycle begin, end;
    };

    bool recording = false;
    bool muted = false;  // the launch is being run again, and has printed already

    Traffic traffic;
    std::vector<Print> prints;
    std::vector<Span> spans;
    std::vector<std::string> names;
    uint64_t printed = 0;  // kept or not
    uint64_t dropped_spans = 0;
    void add(const Span& span) {
        if (!recording) return;
        if (spans.size() < kMaxSpans)
            spans.push_back(span);
        else
            ++dropped_spans;
    }

    uint32_t intern(const std::string& name) {
        const auto [entry, added] = name_numbers.try_emplace(name, names.size());
        if (added) names.push_back(name);
        return entry->second;
    }
    std::map<std::string, uint32_t> name_numbers;
};

}  // namespace xbench
