// Seats a compute unit in a core.
#pragma once

#include <memory>

#include "compute/unit.h"
#include "machine/launch.h"
#include "machine/world.h"

namespace xbench {

namespace vector {
class Unit;
}

class ComputeProcessor final : compute::Host, riscv::VectorPort {
public:
    ComputeProcessor(World& world, Processor& processor, const Launch& launch);
    ~ComputeProcessor();

    compute::Unit& unit() { return unit_; }
    uint64_t vector_instructions() const;

    // These take their arguments from the processor's registers.
    void execute(uint32_t trap);
    Cycle after_cb_call(abi::Trap call, Cycle called);

    bool reserve_before_pop(uint32_t cb, uint32_t pages, int32_t free);

    // The time on each of the three threads that the processor stands for.
    std::array<Cycle, 3> thread_times();

    // Moves the processor's time to when the unit's work is done.
    void finish();

private:
    uint8_t* l1(uint32_t address, uint32_t bytes, bool write) override;
    abi::CbInterface& cb_interface(uint32_t cb) override { return processor_.local.context.cbs[cb % abi::kMaxCbs]; }
    compute::CbState cb_state(uint32_t cb) override;
    bool enforces(compute::Guard guard) override;
    bool ever_waits_on(uint32_t cb) override;
    std::string text_at(uint32_t address) override;
    void run(const vector::Step& step) override;

    // Charges the vector unit's work since the last trap. Whatever else the kernel does comes after it.
    void settle_vector_work();

    template <typename Function>
    auto with_site(Function function);

    World& world_;
    Processor& processor_;
    compute::Unit unit_;
    std::optional<uint64_t> waited_cbs_;
    std::unique_ptr<vector::Unit> vector_;  // made when first used
};

}  // namespace xbench
