// The machine that the detector watches, and the judge of what it finds.
#pragma once

#include "checks/judge.h"
#include "machine/world.h"

namespace xbench::races {

struct Scene {
    World& world;
    Judge& judge;
};

}  // namespace xbench::races
