// What the compute unit tells the race detector.
#pragma once

#include "machine/world.h"

namespace xbench {

// The compute unit is about to pack to `range`, or else to unpack from it.
void note_tile_access(World& world, Processor& processor, Range range, bool packs);

}  // namespace xbench
