// Holds what the unpackers read and the packer writes against the CB that the call named: its pages (compute_tiles),
// and its format and faces (compute_init).
#pragma once

#include "checks/buffers.h"
#include "checks/lagging.h"

namespace xbench::checks {

class Tiles {
public:
    Tiles(const Core& core, const Buffers& buffers, Judge& judge) : core_(core), buffers_(buffers), judge_(judge) {}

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
    void reject(Check check, Site site, const std::string& reason);

    const Core& core_;
    const Buffers& buffers_;
    Judge& judge_;
    std::array<Lagging<Operands>, tensix::kThreads> operands_;
};

}  // namespace xbench::checks
