// The one observer behind every check that is not the race detector's. It hands each event to the rules about it.
#pragma once

#include <vector>

#include "checks/accesses.h"
#include "checks/buffers.h"
#include "checks/inits.h"
#include "checks/mail.h"
#include "checks/requests.h"
#include "checks/tile_registers.h"
#include "checks/tiles.h"
#include "checks/vector_inits.h"
#include "machine/launch.h"

namespace xbench::checks {

class Rules final : public Observer {
public:
    // The machine has loaded the launch.
    Rules(World& world, const Launch& launch, Judge& judge, const InitProbe& probe);

    // Nothing can run. Throws a Violation if a broken rule is the reason.
    void explain_deadlock();
    // What an unfinished processor waits for, or that it is running.
    Finding activity(const Processor& processor);
    InitSettings last_vector_init(uint32_t core, uint32_t thread) const {
        return cores_.at(core)->compute->vector_inits.of_last_init(thread);
    }
    const StrayReads& strays() const { return strays_; }

    void follows(Core& core) override;
    void accesses(Processor& processor, const MemoryAccess& access) override;
    void traps(Processor& processor, abi::Trap trap) override;
    void sets_loop(Processor& processor) override;
    void ends(Processor& processor) override;
    void mails(Processor& processor, tensix::Signal signal, bool sends) override;
    void calls(Processor& processor, abi::Trap trap, const CbCall& call) override;
    void grants(Processor& processor, const CbCall& call) override;
    void counts(const tensix::Origin& origin, tensix::Party party, uint32_t cb, bool pushed) override;
    void requests(Processor& processor, const Request& request, std::span<const Node> targets) override;
    void joins(const tensix::Origin& origin, tensix::Party waiter, tensix::Party party) override;
    void synchronises(const tensix::Origin& origin, uint32_t word) override;
    void touches(const tensix::Origin& origin, const tensix::TileAccess& access) override;
    void uses(const tensix::Origin& origin, const tensix::DstAccess& access) override;
    void passes(const tensix::Origin& origin, const tensix::vector::Bracket& bracket) override;
    void sets_piece(const tensix::Origin& origin, uint32_t piece, uint32_t value) override;
    void reads_piece(const tensix::Origin& origin, const tensix::vector::Reading& reading) override;
    void holds_vectors(const tensix::Origin& origin, uint32_t count) override;

private:
    struct OfCompute {
        OfCompute(const World& world, const Core& core, const Buffers& buffers, StrayReads& strays, Judge& judge,
                  const InitProbe& probe)
            : inits(judge),
              vector_inits(judge, probe),
              registers(core, judge),
              tiles(world, core, buffers, strays, judge) {}

        Inits inits;
        VectorInits vector_inits;
        TileRegisters registers;
        Tiles tiles;
    };

    struct OfCore {
        OfCore(const Core& core, Judge& judge) : buffers(core, judge), mail(core, judge) {}

        Buffers buffers;
        Mail mail;
        std::unique_ptr<OfCompute> compute;
    };

    Buffers& buffers(const Processor& processor) { return cores_[processor.core->number]->buffers; }
    Mail& mail(const Processor& processor) { return cores_[processor.core->number]->mail; }
    OfCompute& compute(Site site) { return *cores_[site.core]->compute; }

    World& world_;
    Judge& judge_;
    std::vector<std::unique_ptr<OfCore>> cores_;
    std::vector<Sender> senders_;  // by processor
    StrayReads strays_;
};

}  // namespace xbench::checks
