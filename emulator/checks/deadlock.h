// What the processors that cannot finish are doing.
#pragma once

#include "machine/world.h"

namespace xbench::checks {

// What an unfinished processor waits for, or that it is running.
Finding activity(World& world, const Processor& processor);

}  // namespace xbench::checks
