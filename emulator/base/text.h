// Building messages. std::format is missing from compilers that we support.
#pragma once

#include <cstdint>
#include <sstream>
#include <string>

namespace xbench {

template <typename... Parts>
std::string text(const Parts&... parts) {
    std::ostringstream stream;
    (stream << ... << parts);
    return stream.str();
}

inline std::string hex(uint64_t value) { return text("0x", std::hex, value); }

inline std::string count(int64_t number, const char* noun) { return text(number, " ", noun, number == 1 ? "" : "s"); }

// Counts read best in decimal, and patterns and addresses in hex.
inline std::string word_text(uint32_t value) { return value < 0x10000 ? text(value) : hex(value); }

}  // namespace xbench
