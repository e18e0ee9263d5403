// What a compute unit needs from the core that it sits in, and how it reports a wrong kernel.
#pragma once

#include <cstdint>
#include <sstream>
#include <stdexcept>
#include <string>

#include "abi.h"
#include "compute_abi.h"

namespace xbench::compute {

using namespace abi::compute;
using Cycle = uint64_t;

struct CbState {
    uint32_t filled;  // pages whose push has been published and whose pop has not
    Cycle last_push;  // when the latest push was published
};

// The check that a fault belongs to.
enum class Guard { kNone, kInit, kRegisters, kTiles };

class Host {
public:
    // Whether the check is on, and not waived on the kernel's line. It is slow, so ask once the rule is broken.
    virtual bool enforces(Guard guard) = 0;
    // Whether the kernel's code waits on this CB anywhere, as far as constants show.
    virtual bool ever_waits_on(uint32_t cb) = 0;
    // Throws if the range is outside L1, or is not safe to touch.
    virtual uint8_t* l1(uint32_t address, uint32_t bytes, bool write) = 0;
    virtual abi::CbInterface& cb_interface(uint32_t cb) = 0;
    virtual CbState cb_state(uint32_t cb) = 0;
    virtual std::string text_at(uint32_t address) = 0;

protected:
    ~Host() = default;
};

template <typename... Parts>
std::string join(const Parts&... parts) {
    std::ostringstream text;
    (text << ... << parts);
    return text.str();
}

// The kernel would go wrong on a card.
struct Fault : std::runtime_error {
    explicit Fault(const std::string& what) : runtime_error(what) {}
    Fault(Guard guard, const std::string& what) : runtime_error(what), guard(guard) {}

    Guard guard = Guard::kNone;
};

// The kernel may be right, but the emulator cannot run it.
struct Unsupported : std::runtime_error {
    explicit Unsupported(const std::string& what)
        : runtime_error(join("the emulator does not support ", what, ". Use a card or ttsim")) {}
};

}  // namespace xbench::compute
