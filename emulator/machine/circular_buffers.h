// How processors wait for a CB's counts, read them and change them.
#pragma once

#include <optional>

#include "machine/world.h"

namespace xbench {

// One of the streams' registers that serve as a CB's counts.
struct CountRegister {
    uint32_t cb;
    bool pushed;

    static std::optional<CountRegister> at(uint32_t address, bool wormhole);

    PageCount& of(Core& core) const { return pushed ? core.cbs[cb].pushed : core.cbs[cb].popped; }
};

CbCall cb_call(const Processor& processor, uint32_t cb, uint32_t pages, bool at_back);
// The other side's count that ends a reserve or a wait.
uint32_t wanted_count(const Core& core, const CbCall& call);

// These return whether the instruction is done.
bool cb_trap(World& world, Processor& processor, abi::Trap trap);
bool load_count(World& world, Processor& processor, CountRegister which, uint32_t& value);

void store_count(World& world, const tensix::Origin& origin, tensix::Party party, CountRegister which, uint32_t value,
                 Cycle time);

}  // namespace xbench
