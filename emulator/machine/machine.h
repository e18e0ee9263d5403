// A chip that runs one launch at a time.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "machine/launch.h"
#include "machine/loader.h"
#include "machine/transfers.h"
#include "machine/world.h"

namespace xbench {

class Machine {
public:
    enum class Status { kRunning, kFinished, kDeadlocked, kFaulted };

    Machine(const noc::Chip& chip, std::span<const uint32_t> l1_banks)
        : world_(chip), loader_(world_, l1_banks), transfers_(world_) {}

    void start(Launch launch);

    // Runs for a few milliseconds of the host's time, so that the caller can handle signals in between.
    Status advance();

    const std::optional<Fault>& fault() const { return fault_; }
    std::span<Processor* const> processors() const { return processors_; }
    World& world() { return world_; }

private:
    // These return a measure of the host's work.
    uint64_t take_turn();
    uint64_t run(Processor& processor);
    uint64_t step(Processor& processor);
    Status outcome() const;

    World world_;
    Loader loader_;
    Transfers transfers_;
    Launch launch_;  // keeps its images alive
    std::vector<Processor*> processors_;
    std::optional<Fault> fault_;
    uint64_t advances_ = 0;
};

}  // namespace xbench
