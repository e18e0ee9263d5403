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

namespace ckernel {

XBENCH_IDLE(tensix_sync)
XBENCH_LACKS(mailbox_read)
XBENCH_LACKS(mailbox_write)

}  // namespace ckernel
