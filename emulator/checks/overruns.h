// A fill that goes on, in steps, from the end of one CB into the next.
#pragma once

#include "machine/world.h"

namespace xbench {

// The processor is about to store or read into `range` of its own L1.
void check_overrun(World& world, Processor& processor, Site site, Range range);

}  // namespace xbench
