// compute_init: whether each thread of a compute kernel is set up for the operation that it runs.
#pragma once

#include "checks/judge.h"
#include "checks/lagging.h"
#include "checks/tile_registers.h"

namespace xbench::checks {

class Inits {
public:
    explicit Inits(Judge& judge) : judge_(judge) {}

    void hear(const Processor& processor, abi::Trap trap);
    // An init that has no trap, or the kernel itself, is setting the thread up. No operation is blamed after that.
    void forget(const Processor& processor);

    void check_started(const tensix::Origin& origin);
    void touch(const tensix::Origin& origin, const tensix::TileAccess& access, Content content);

    // Of the init in force. It is kNone if that is not known.
    abi::Family family_at(const tensix::Origin& origin) {
        return threads_[origin.site.thread].family.at(origin.ticket);
    }

private:
    struct Call {
        abi::Family family;
        uint32_t variant;
        Site site;
    };

    struct Thread {
        std::optional<Call> init;
        bool is_known = true;
        Lagging<abi::Family> family;
    };

    void look_at_start(const Processor& processor, abi::Trap trap);
    void operate(const Call& operation);
    void reject(Site site, const std::string& reason, std::optional<Site> mention = {});

    Judge& judge_;
    std::array<Thread, tensix::kThreads> threads_;
    std::optional<Call> rearranger_;  // the unpackers' init that awaits its uninit
    std::optional<Site> unstarted_pack_;
    bool has_masked_reduction_ = false;  // the packer's mask has served a reduction by the matrix unit
    bool has_started_ = false;           // the math thread has configured the hardware
    std::optional<Site> early_init_;     // its first init before that
};

}  // namespace xbench::checks
