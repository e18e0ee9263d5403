// compute_registers: which thread holds the tile registers, by the semaphore that math and the packer share.
#pragma once

#include "checks/judge.h"
#include "checks/lagging.h"

namespace xbench::checks {

// Of a Tensix instruction.
bool waits_to_acquire(uint32_t word);
bool waits_for_commit(uint32_t word);

class TileRegisters {
public:
    TileRegisters(const Core& core, Judge& judge) : core_(core), judge_(judge) {}

    void hear(const Processor& processor, abi::Trap trap);
    void synchronise(const tensix::Origin& origin, uint32_t word);
    // `family` is of the thread's init.
    void use(const tensix::Origin& origin, const tensix::DstAccess& access, abi::Family family);
    void explain_deadlock();

    // Whether the register being packed holds the result of something other than a reduction.
    bool packs_unreduced() const { return packs_unreduced_; }

private:
    static constexpr uint32_t kRegisters = 16;

    // Math's, or the packer's.
    struct Side {
        uint32_t waits = 0;  // since its last turn ended. With any, it holds the registers.
        uint64_t since = 0;  // the ticket of the last
        uint64_t turns = 0;
    };

    void reject(Site site, const std::string& reason);

    const Core& core_;
    Judge& judge_;
    Side math_, packer_;
    uint32_t sections_ = 1;
    uint32_t unreleased_ = 0;                           // commits, in the order of the kernel's text
    std::array<Lagging<uint64_t>, kRegisters> packed_;  // the ticket at which math passed each one's last pack_tile
    std::array<uint32_t, 2> unreduced_{};               // a bit for each register of a section
    bool packs_unreduced_ = false;
};

}  // namespace xbench::checks
