// The rules for a processor's own loads and stores, and for the names of CBs and semaphores.
#pragma once

#include "checks/judge.h"
#include "machine/world.h"

namespace xbench::checks {

void check_access(const World& world, Judge& judge, const Processor& processor, const MemoryAccess& access);
void check_stack(const World& world, Judge& judge, const Processor& processor);

// `action` is such as "waits on". The address need not be a semaphore's.
void check_semaphore(const World& world, Judge& judge, Site site, const char* action, const Core& core,
                     uint32_t address);

// Gives whether the CB is declared.
bool check_declared(Judge& judge, Site site, const Core& core, uint32_t cb);
// Gives whether the address comes from the pointers of a CB that is not.
bool check_undeclared_address(Judge& judge, Site site, const Core& core, uint64_t address);

}  // namespace xbench::checks
