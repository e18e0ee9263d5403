// What must hold of a NoC request before it is sent.
#pragma once

#include <span>

#include "machine/request.h"
#include "machine/world.h"

namespace xbench {

// Throws a Fault, or returns whether the request can be carried out at all: with checks off, some cannot.
// `targets` are the memories at its far end, which for an address off the grid is none.
bool check_request(World& world, Processor& processor, const Request& request, std::span<const Node> targets);

// The processor is about to end.
void check_ports_at_end(World& world, const Processor& processor);

// The word at `address` of `tensix` is about to be used as a semaphore.
void check_semaphore(const World& world, const Processor& processor, const char* action, const Core& core,
                     uint32_t address);

}  // namespace xbench
