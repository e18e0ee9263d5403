// One processor stands for a compute kernel's three threads, and runs their code in the order written.
#pragma once

#include "compute_abi.h"
#include "xbench/trap.h"

// Defines a function that builds with any arguments, and stops the kernel if it is reached.
#define XBENCH_LACKS(name)                                                 \
    template <auto... Options, typename... Args>                           \
    XBENCH_API uint32_t name(const Args&...) {                             \
        ::xbench::trap<::xbench::abi::compute::Trap::kUnsupported>(#name); \
        return 0;                                                          \
    }

// Defines one that has nothing to do here.
#define XBENCH_IDLE(name)                        \
    template <auto... Options, typename... Args> \
    XBENCH_API void name(const Args&...) {}

// Marks a call that ttnn 0.81.1 no longer has. The toolchain turns the compiler's warning into a note.
#define XBENCH_DROPPED [[deprecated("dropped")]] XBENCH_API

namespace xbench::compute {
inline struct {
    uint32_t values[8], written, read;
} mail;
}  // namespace xbench::compute

namespace ckernel {

XBENCH_IDLE(tensix_sync)

// Among the compute threads, values are read in the order written. Thread 0 is BRISC.
XBENCH_API void mailbox_write(uint8_t to, uint32_t value) {
    auto& mail = xbench::compute::mail;
    if (to == 0 || mail.written - mail.read == std::size(mail.values))
        xbench::trap<xbench::abi::compute::Trap::kUnsupported>("mailbox_write to BRISC, or of over 8 unread values");
    mail.values[mail.written++ % std::size(mail.values)] = value;
}
XBENCH_API uint32_t mailbox_read(uint8_t from) {
    auto& mail = xbench::compute::mail;
    if (from == 0 || mail.written == mail.read)
        xbench::trap<xbench::abi::compute::Trap::kUnsupported>(
            "mailbox_read from BRISC, or ahead of its mailbox_write");
    return mail.values[mail.read++ % std::size(mail.values)];
}

}  // namespace ckernel
