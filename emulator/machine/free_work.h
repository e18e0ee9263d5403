// The work that a launch gets for nothing, to show what it costs. Free work is still done, so kernels keep their paths.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "machine/core.h"

namespace xbench {

struct FreeWork {
    // A request that moves at most a word is taken for synchronisation, unless it reads.
    static bool moves_data(const Request& request) {
        return request.is_read() || request.transfer.bytes > sizeof(uint32_t);
    }

    bool covers(const Processor& processor, const Request& request) const {
        return ((request.is_read() ? reads : writes) || processor.is_free()) && moves_data(request);
    }

    // Null unless single instructions of its kernel are free.
    const std::vector<bool>* instructions_of(const Processor& processor) const {
        const auto found = instructions.find(processor.kernel);
        return found == instructions.end() ? nullptr : &found->second;
    }

    bool may_cover(const Processor& processor) const {
        return zone || processor.is_free() || instructions_of(processor);
    }

    bool reads = false, writes = false, compute = false;
    std::optional<std::string> zone;                     // all that a processor starts within it
    std::map<uint32_t, std::vector<bool>> instructions;  // by kernel, for each word of its image
};

}  // namespace xbench
