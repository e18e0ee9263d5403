// compute_registers: which thread holds the tile registers, by the semaphore that math and the packer share.
#pragma once

#include "checks/judge.h"
#include "checks/lagging.h"

namespace xbench::checks {

// Of a Tensix instruction.
bool waits_to_acquire(uint32_t word);
bool waits_for_commit(uint32_t word);

// The vector unit's work may be a reduction too, for all that its instructions show.
enum class Content { kReduced, kVectorResult, kUnreduced };

class TileRegisters {
public:
    TileRegisters(const Core& core, Judge& judge) : core_(core), judge_(judge) {}

    void hear(const Processor& processor, abi::Trap trap);
    void synchronise(const tensix::Origin& origin, uint32_t word);
    void join(const tensix::Origin& origin, tensix::Party waiter, tensix::Party party);
    // `family` is of the thread's init.
    void use(const tensix::Origin& origin, const tensix::DstAccess& access, abi::Family family);
    void explain_deadlock();

    // Of the register being packed.
    Content packed_content() const { return packed_content_; }

private:
    static constexpr uint32_t kRegisters = 16;

    // What a thread has given one unit to do, and has not waited for.
    struct Work {
        uint32_t registers = 0;  // a bit for each
        Site site{};             // of the latest
    };

    // Math's, or the packer's.
    struct Side {
        uint32_t waits = 0;  // since its last turn ended. With any, it holds the registers.
        uint64_t since = 0;  // the ticket of the last
        uint64_t turns = 0;
        Work engine, vector;        // the engine is the matrix unit, or the packer
        bool is_last_wait = false;  // the thread has had no other wait since the one for the registers
    };

    Side& side_of(Site site) { return site.thread == kMath ? math_ : packer_; }
    void check_order(Side& side, Site site, const tensix::DstAccess& access, uint32_t index);
    void check_done(Work& work, Site site, const char* unit, const char* condition);
    void reject(Site site, const std::string& reason, std::optional<Site> mention = {});

    const Core& core_;
    Judge& judge_;
    Side math_, packer_;
    uint32_t sections_ = 1;
    uint32_t unreleased_ = 0;                            // commits, in the order of the kernel's text
    std::array<Lagging<uint64_t>, kRegisters> packed_;   // the ticket at which math passed each one's last pack_tile
    std::array<uint32_t, 2> unreduced_{}, by_vector_{};  // a bit for each register of a section
    Content packed_content_ = Content::kReduced;
};

}  // namespace xbench::checks
