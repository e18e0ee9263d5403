// How a launch begins: when each processor reaches its kernel's first line, with nothing in its cache.
#pragma once

#include <span>

#include "machine/world.h"

namespace xbench {

void set_starts(const World& world, std::span<Processor* const> processors);

}  // namespace xbench
