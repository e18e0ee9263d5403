// Whether the processors can ever finish, and what each is doing.
#pragma once

#include <span>
#include <vector>

#include "machine/world.h"

namespace xbench {

// Whether each processor that still runs is in an endless loop, and none of those loops can end another's wait.
// The caller has made sure that the network holds nothing but reads.
bool all_loop_for_ever(World& world, std::span<Processor* const> processors);

// What an unfinished processor waits for, or that it is running.
Finding activity(World& world, const Processor& processor);

}  // namespace xbench
