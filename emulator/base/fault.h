// What stops a launch, and where in the program that is.
#pragma once

#include <compare>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace xbench {

// A place in a running program. Python turns it into a core, a processor and the kernel's file and line.
struct Site {
    uint16_t kernel;  // in the order that the launch gives them
    uint16_t thread;  // of a compute kernel
    uint32_t core;    // row-major
    uint32_t pc, ra;

    auto operator<=>(const Site&) const = default;
};

// In a finding's text, Python puts the next of its mentions in place of the first, and the function that the kernel
// called at the next mention in place of the second. The third becomes the function that it called at the site.
constexpr char kMention = '\1', kMentionedCall = '\2', kCall = '\3';

// What a processor did, or is doing. `text` follows the processor's name, as in "pops 2 pages of CB 0".
struct Finding {
    Site site;
    std::string text;
    std::vector<Site> mentions = {};
};

struct Fault {
    Finding finding;
    bool unsupported = false;  // the emulator's lack, not the kernel's fault
};

// These two are thrown by parts that do not know the site.

// The kernel would go wrong on a card.
struct Mistake : std::runtime_error {
    using runtime_error::runtime_error;
};

// The kernel may be right, but the emulator cannot run it.
struct Unsupported : std::runtime_error {
    explicit Unsupported(const std::string& what)
        : runtime_error("the emulator does not support " + what + ". Use a card or ttsim") {}
};

// Throws the exception in hand again, as a Fault if it is one of those two.
[[noreturn, gnu::noinline]] inline void throw_from(Site site) {
    try {
        throw;
    } catch (const Mistake& mistake) {
        throw Fault{{site, mistake.what()}};
    } catch (const Unsupported& lack) {
        throw Fault{{site, lack.what()}, true};
    }
}

template <typename Function, typename Where>
[[gnu::always_inline]] inline auto with_site(Where where, Function function) {
    try {
        return function();
    } catch (const std::runtime_error&) {
        throw_from(where());
    }
}

}  // namespace xbench
