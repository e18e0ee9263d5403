// All that the handlers of traps and accesses work on.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "checks/fault.h"
#include "machine/journal.h"
#include "machine/memories.h"
#include "machine/scheduler.h"
#include "machine/tensix.h"
#include "noc/chip.h"
#include "noc/network.h"

namespace xbench {

namespace races {
class Detector;
}

// A bit for each check that a comment waives on a site's line, and for each that is only a note there.
using Waivers = std::function<std::pair<uint64_t, uint64_t>(Site)>;

struct World {
    // Of calls that the network knows nothing about, in cycles.
    struct Costs {
        Cycle cb_call, wait, set_state;
    };

    World(const noc::Chip& chip, uint32_t cb_base, uint32_t poison);
    ~World();

    // Below the first CB a card has the firmware, its mailboxes and the kernels' code.
    std::array<Range, 2> firmware() const { return {{{0, kSemaphores.start}, {kArgs.end, cb_base}}}; }
    bool is_firmware(Range range) const { return range.overlaps(firmware()[0]) || range.overlaps(firmware()[1]); }

    // "core (1, 0)" or "DRAM bank 3".
    std::string name(Node node) const;

    const noc::Chip chip;
    const uint32_t columns;
    const uint32_t cb_base;
    const uint32_t poison;  // the word that stands for what nothing wrote
    const Costs costs;
    Memories memories;
    noc::Network network;
    mutable Journal journal;
    Scheduler scheduler;
    std::vector<Tensix> tensixes;
    Checks checks;
    Waivers waivers;
    mutable std::map<std::array<uint32_t, 3>, std::pair<uint64_t, uint64_t>>
        waived;                              // its answers, by kernel, pc and ra
    std::unique_ptr<races::Detector> races;  // none if all its checks are off
};

// Says what an L1 address is part of: "semaphore 2", "0x1b480 (CB 0 + 64)" or "0x80000".
std::string describe(const World& world, const Tensix& tensix, uint32_t address);
std::string describe(const World& world, Node node, uint32_t address);

// Whether a check is on, and not waived there. Ask once the rule is known to be broken: the first answer is slow.
bool applies(const World& world, Check check, Site site);
inline bool applies(const World& world, Check check, const Processor& processor) {
    return applies(world, check, processor.site());
}

// True the first time that a check which applies is asked about at a site.
bool is_news(World& world, Check check, Site site);
void note(World& world, Check check, Site site, std::string text, std::optional<Site> mention = {});

// Whether the code there is tt-metal's own, which the user cannot mend.
bool is_excused(const World& world, Check check, Site site);
// These throw, unless all the sites are excused. Then they leave a note, and the launch goes on.
void fail(const World& world, Fault fault);
void fail(const World& world, Check check, const Processor& processor, std::string text,
          std::optional<Site> mention = {});

}  // namespace xbench
