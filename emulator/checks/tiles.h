// Holds what the unpackers read and the packer writes against the CB that the call named: its pages (compute_tiles),
// and its format and faces (compute_init).
#pragma once

#include "checks/buffers.h"
#include "checks/lagging.h"
#include "checks/stray_reads.h"
#include "machine/world.h"

namespace xbench::checks {

class Tiles {
public:
    Tiles(const World& world, const Core& core, const Buffers& buffers, StrayReads& strays, Judge& judge)
        : world_(world), core_(core), buffers_(buffers), strays_(strays), judge_(judge) {}

    void name(const Processor& processor, bool in_any_order);
    // `family` is of the thread's init.
    void touch(const tensix::Origin& origin, const tensix::TileAccess& access, abi::Family family);

private:
    // Each has the pages that its thread has waited for, or reserved.
    struct Operands {
        std::array<CbCall, 2> cbs;
        bool are_named, in_any_order;
    };

    void check_format(Site site, const CbCall& operand, const tensix::TileAccess& access, abi::Family family);
    void check_pages(Site site, const CbCall& operand, uint32_t end);
    bool may_pad(const CbCall& operand) const;
    void check_rows(const tensix::Origin& origin, const CbCall& operand, Range range);
    bool is_shared(uint32_t cb, uint32_t address) const;
    void reject(Check check, Site site, const std::string& reason);

    const World& world_;
    const Core& core_;
    const Buffers& buffers_;
    StrayReads& strays_;
    Judge& judge_;
    std::array<Lagging<Operands>, tensix::kThreads> operands_;
    std::bitset<abi::kMaxCbs> packed_;  // the CBs that the packer has written to
};

}  // namespace xbench::checks
