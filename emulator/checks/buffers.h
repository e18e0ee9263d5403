// The rules for one core's CBs: their four calls, and fills that run from one into the next.
#pragma once

#include <array>
#include <bitset>
#include <map>

#include "checks/judge.h"
#include "machine/core.h"

namespace xbench::checks {

class Buffers {
public:
    Buffers(const Core& core, Judge& judge) : core_(core), judge_(judge) {}

    void call(const Processor& processor, abi::Trap trap, const CbCall& call);
    void grant(const CbCall& call);
    // The packer's thread has got to a push.
    void publish(Site site, uint32_t cb);
    // The processor stores or reads into `range`.
    void fill(const Processor& processor, Site site, Range range);

    // Adds to the words for a wait or a reserve that never ends, if another processor has moved that end of the CB.
    void explain_wait(const Processor& processor, Finding& finding) const;

    // How many pages from the caller's pointer on a reserve covers, or else a wait.
    uint32_t covered(const CbCall& call) const;
    // The free pages, for a producer that has pushed `pushed`. The packer counts those that its unpackers hold.
    int32_t room(uint32_t cb, uint32_t pushed, bool for_packer) const;

private:
    struct End {
        const Processor* owner = nullptr;
        Site site{};           // of its last push or pop
        uint32_t granted = 0;  // the count that its reserves or waits reach
    };

    struct Ends {
        End front, back;
        bool is_awaited = false;
        bool is_unpacked = false;  // the compute kernel waits for it
    };

    // What one processor has done.
    struct Filler {
        Range fill;
        std::bitset<abi::kMaxCbs> named;  // the CBs that it knows of
    };

    End& end_of(const CbCall& call) { return call.at_back ? cbs_[call.cb].back : cbs_[call.cb].front; }
    Filler& filler(const Processor& processor) { return fillers_[static_cast<size_t>(processor.kind)]; }
    bool is_reserved(uint32_t cb) const;

    void reject(Check check, Site site, const char* verb, const CbCall& call, const std::string& reason);
    void check_room(Site site, const CbCall& call, bool for_packer, bool takes_over);
    void hint_at_pop(Site site, const CbCall& call);
    void move_on(const Processor& processor, const char* verb, const CbCall& call);
    void check_entry(const Processor& processor, Site site, Range range, uint32_t entered);

    const Core& core_;
    Judge& judge_;
    std::array<Ends, abi::kMaxCbs> cbs_;
    std::array<Filler, 3> fillers_;
    std::array<uint32_t, abi::kMaxCbs> published_{};
    std::map<uint32_t, Violation> if_reserved_, if_used_;  // by CB
};

}  // namespace xbench::checks
