// A chip that runs one launch at a time.
#pragma once

#include <span>
#include <vector>

#include "machine/launch.h"
#include "machine/loader.h"
#include "machine/registers.h"
#include "machine/transfers.h"
#include "machine/world.h"

namespace xbench {

class Machine {
public:
    Machine(const noc::Chip& chip, std::span<const uint32_t> l1_banks, uint32_t cb_base, uint32_t poison,
            uint32_t threads)
        : world_(chip, cb_base, poison), loader_(world_, l1_banks), transfers_(world_), registers_(world_, transfers_) {
        world_.crew.allow_threads(threads);
    }

    // It has no observers afterwards. The launch must outlive the run.
    void load(const Launch& launch);
    void watch(Observer& observer);

    // Runs for a few milliseconds of the host's time. Gives false if nothing is left to happen. Throws a Fault.
    bool advance();
    // Lets the requests that are on their way land, with no processor running.
    void drain_network();

    // Does all that has been put off, after which no thread is at work.
    void settle();

    bool has_finished() const;
    // Whether only endless loops are left. It is slow.
    bool is_going_nowhere();

    std::span<Processor* const> processors() const { return processors_; }
    World& world() { return world_; }

private:
    // As riscv::interpret, up to the cycle `end`.
    bool interpret(Processor& processor, Cycle end);
    bool interpret_partly_free(Processor& processor, Cycle end, const std::vector<bool>& is_free);

    // These return a measure of the host's work.
    uint64_t take_turn();
    uint64_t run(Processor& processor);

    void step(Processor& processor);
    bool handle(Processor& processor);

    World world_;
    Loader loader_;
    Transfers transfers_;
    Registers registers_;
    std::vector<Processor*> processors_;
};

}  // namespace xbench
