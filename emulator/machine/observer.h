// What the machine tells the checks, the race detector and the profiler. Any of these calls may throw a Fault.
#pragma once

#include <span>

#include "machine/core.h"
#include "riscv/looks.h"
#include "tensix/events.h"

namespace xbench {

// A load or a store that the interpreter does not do by itself.
struct MemoryAccess {
    uint32_t address, bytes;
    const uint8_t* stored;  // null for a load

    // A card rounds the address down.
    Range range() const { return {address & -bytes, (address & -bytes) + bytes}; }
};

class Observer : public tensix::Observer {
public:
    virtual ~Observer() = default;

    // ---- Processors. Each call comes before the deed, with the processor's pc at it. ----

    // The loads and stores in the core's trail have been done. This comes before all else that concerns the core.
    virtual void follows(Core&) {}
    virtual void accesses(Processor&, const MemoryAccess&) {}
    // It may come to a trap again after a wait.
    virtual void traps(Processor&, abi::Trap) {}
    virtual void ends_wait(Processor&, uint32_t /*address*/, riscv::Wanted) {}
    // It has stored the last word of what MOP expands.
    virtual void sets_loop(Processor&) {}
    virtual void ends(Processor&) {}
    virtual void mails(Processor&, tensix::Signal, bool /*sends*/) {}

    // ---- CBs ----

    virtual void calls(Processor&, abi::Trap, const CbCall&) {}
    // A reserve or a wait is over, or a look at a count has shown these pages.
    virtual void grants(Processor&, const CbCall&) {}
    // A count has changed, by a processor's store or else by an instruction of its thread.
    virtual void counts(const tensix::Origin&, tensix::Party, uint32_t /*cb*/, bool /*pushed*/) {}

    // ---- The NoC ----

    // `targets` are the memories at its far end. It need not be possible.
    virtual void requests(Processor&, const Request&, std::span<const Node> /*targets*/) {}
    // It is, and goes by its transfer's tag from now on.
    virtual void sends(Processor&, const Request&, std::span<const Node> /*targets*/) {}
    // What follows is this request's doing.
    virtual void moves(uint32_t /*tag*/) {}
    virtual void reads_source(uint32_t /*tag*/, Node, Range) {}
    // Memory still holds the old bytes.
    virtual void lands(uint32_t /*tag*/, Node, Range, const uint8_t* /*data*/) {}
    virtual void forgets(uint32_t /*tag*/) {}
    // It goes on because none of these is pending.
    virtual void passes_barrier(Processor&, uint32_t /*noc*/, Niu::Count) {}

    // ---- Time: only while a launch is recorded ----

    virtual void ran(const Processor&) {}
    // Around an instruction that the machine handles, which is the cause of what happens meanwhile.
    virtual void begins_step(Processor&) {}
    virtual void ends_step(Processor&, bool /*done*/) {}
    virtual void waited(const Processor&, Cycle /*until*/) {}
};

}  // namespace xbench
