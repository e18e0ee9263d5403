// A chip that runs one launch at a time.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "machine/launch.h"
#include "machine/loader.h"
#include "machine/transfers.h"
#include "machine/world.h"
#include "races/detector.h"

namespace xbench {

class Machine {
public:
    enum class Status { kRunning, kFinished, kDeadlocked, kFaulted };

    Machine(const noc::Chip& chip, std::span<const uint32_t> l1_banks, uint32_t cb_base, uint32_t poison)
        : world_(chip, cb_base, poison),
          loader_(world_, l1_banks),
          rewind_(world_.memories),
          transfers_(world_, rewind_) {}

    void start(Launch launch, Waivers waivers);

    // Runs for a few milliseconds of the host's time, so that the caller can handle signals in between.
    Status advance();

    const std::optional<Fault>& fault() const { return fault_; }
    // A race among the transfers that were on their way at the fault, which may be what led to it.
    const std::optional<Fault>& cause() const { return cause_; }
    std::span<Processor* const> processors() const { return processors_; }
    World& world() { return world_; }

private:
    void begin(races::Hindsight hindsight);
    void delay(Processor& processor);
    // Nothing is left to happen. The launch may start again: see races/hindsight.h.
    Status conclude();
    void look_for_cause();
    // As riscv::interpret, up to the cycle `end`.
    bool interpret(Processor& processor, Cycle end);

    // These return a measure of the host's work.
    uint64_t take_turn();
    uint64_t run(Processor& processor);
    uint64_t step(Processor& processor);
    Status outcome() const;

    World world_;
    Loader loader_;
    Rewind rewind_;
    Transfers transfers_;
    std::optional<Shake> shake_;
    Launch launch_;  // keeps its images alive
    std::vector<Processor*> processors_;
    std::optional<Fault> fault_, cause_;
    bool replaying_ = false;
    uint64_t advances_ = 0;
};

}  // namespace xbench
