// The hardware registers in a processor's address space, and its way to the coprocessor.
#pragma once

#include <memory>

#include "machine/transfers.h"
#include "machine/world.h"

namespace xbench {

// The cycle counter, as three words. Loading the low one latches the high one.
constexpr uint32_t kClockLow = 0xFFB1'21F0, kClockHigh = kClockLow + 4, kClockHighLatched = kClockLow + 8;

constexpr bool is_clock(uint32_t address) { return address >= kClockLow && address <= kClockHighLatched; }

class Registers final : public riscv::Bus {
public:
    Registers(World& world, Transfers& transfers) : world_(world), transfers_(transfers) {}

    bool push(riscv::Hart& hart, uint32_t word) override;
    bool step(riscv::Hart& hart, uint32_t end) override;
    bool load(riscv::Hart& hart, uint32_t address, uint32_t& value) override;
    bool store(riscv::Hart& hart, uint32_t address, uint32_t value) override;

private:
    // registers.cpp
    bool load_word(Processor& processor, uint32_t address, uint32_t& value);
    bool store_word(Processor& processor, uint32_t address, uint32_t value);
    bool load_from_coprocessor(Processor& processor, uint32_t address, uint32_t& value);
    bool store_to_coprocessor(Processor& processor, uint32_t address, uint32_t value);
    bool load_semaphore(Processor& processor, uint32_t address, uint32_t& value);
    bool load_mail(Processor& processor, uint32_t address, uint32_t& value);
    void store_mail(Processor& processor, uint32_t address, uint32_t value);

    // noc_registers.cpp
    bool load_from_niu(Processor& processor, uint32_t address, uint32_t& value);
    bool load_counter(Processor& processor, uint32_t address, Niu::Place place, uint32_t& value);
    void store_to_niu(Processor& processor, uint32_t address, uint32_t value);

    World& world_;
    Transfers& transfers_;
};

[[noreturn]] void refuse_register(const char* verb, uint32_t address);

// Takes the time that a call to the coprocessor gives. Gives whether the processor can go on.
bool wait_for_coprocessor(World& world, Processor& processor, tensix::Coprocessor::Time time);

std::shared_ptr<tensix::Coprocessor> make_coprocessor(World& world, Core& core);

}  // namespace xbench
