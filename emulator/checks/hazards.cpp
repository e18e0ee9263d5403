#include "checks/hazards.h"

#include "races/detector.h"

namespace xbench {

void note_tile_access(World& world, Processor& processor, Range range, bool packs) {
    if (world.races) world.races->tile(processor, range, packs);
}

}  // namespace xbench
