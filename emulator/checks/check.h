// The checks that can be switched off, and what one throws when it fails.
#pragma once

#include <bitset>
#include <optional>

#include "base/fault.h"

namespace xbench {

// With the names that `device.unchecked` takes.
#define XBENCH_CHECKS(X)                     \
    X(Deadlock, "deadlock")                  \
    X(ReadBarrier, "read_barrier")           \
    X(WriteSource, "write_source")           \
    X(Race, "race")                          \
    X(LostSignal, "lost_signal")             \
    X(PassedValue, "passed_value")           \
    X(Unwritten, "unwritten")                \
    X(LeftState, "left_state")               \
    X(L1Cache, "l1_cache")                   \
    X(InFlight, "in_flight")                 \
    X(OwnNoc, "own_noc")                     \
    X(InlineWrite, "inline_write")           \
    X(EmptyTransfer, "empty_transfer")       \
    X(LoopbackAlone, "loopback_alone")       \
    X(Congruence, "congruence")              \
    X(Alignment, "alignment")                \
    X(L1Bounds, "l1_bounds")                 \
    X(TensorBounds, "tensor_bounds")         \
    X(GridBounds, "grid_bounds")             \
    X(PacketSize, "packet_size")             \
    X(Stack, "stack")                        \
    X(ProgramSize, "program_size")           \
    X(CardCompiler, "card_compiler")         \
    X(ArgIndex, "arg_index")                 \
    X(SemaphoreId, "semaphore_id")           \
    X(CbIndex, "cb_index")                   \
    X(CbCapacity, "cb_capacity")             \
    X(CbWrap, "cb_wrap")                     \
    X(CbPop, "cb_pop")                       \
    X(CbOwner, "cb_owner")                   \
    X(CbBounds, "cb_bounds")                 \
    X(NumDests, "num_dests")                 \
    X(MulticastCorners, "multicast_corners") \
    X(LinkedChain, "linked_chain")           \
    X(Assert, "assert")                      \
    X(Mailbox, "mailbox")                    \
    X(ComputeInit, "compute_init")           \
    X(ComputeRegisters, "compute_registers") \
    X(ComputeTiles, "compute_tiles")

#define XBENCH_ENUMERATOR(enumerator, name) enumerator,
#define XBENCH_NAME(enumerator, name) name,
enum class Check { XBENCH_CHECKS(XBENCH_ENUMERATOR) };
inline constexpr const char* kCheckNames[] = {XBENCH_CHECKS(XBENCH_NAME)};
#undef XBENCH_ENUMERATOR
#undef XBENCH_NAME

struct Checks {
    std::bitset<std::size(kCheckNames)> off;

    bool operator[](Check check) const { return !off[static_cast<size_t>(check)]; }
};

struct Violation {
    Finding finding;
    Check check;
    bool excused = false;  // it lies wholly in tt-metal's own code
};

}  // namespace xbench
