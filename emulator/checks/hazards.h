// Touching L1 that a request still has a claim on. Each `action` is a verb, such as "loads" or "pushes".
#pragma once

#include "machine/world.h"

namespace xbench {

[[noreturn]] void fail_on_claim(const World& world, const Processor& processor, const char* action, Range range,
                                const Claim& claim);

// No read may still be filling `range`.
inline void check_arrived(const World& world, const Processor& processor, const char* action, Range range) {
    if (!world.checks[Check::ReadBarrier]) return;
    if (const Claim* claim = processor.tensix->claims.find(Claim::Role::kDestination, range))
        fail_on_claim(world, processor, action, range, *claim);
}

// No request, or none by `sender` if that is given, may still be sending from `range`.
inline void check_sent(const World& world, const Processor& processor, const char* action, Range range,
                       const Processor* sender = nullptr) {
    if (!world.checks[Check::WriteSource]) return;
    if (const Claim* claim = processor.tensix->claims.find(Claim::Role::kSource, range, sender))
        fail_on_claim(world, processor, action, range, *claim);
}

// The compute unit is about to pack to `range`, or else to unpack from it.
inline void note_tile_access(World& world, const Processor& processor, Range range, bool packs) {
    check_arrived(world, processor, packs ? "packs" : "unpacks", range);
    if (packs) check_sent(world, processor, "packs", range);
}

// The processor is about to end.
void check_nothing_in_flight(World& world, const Processor& processor);

}  // namespace xbench
