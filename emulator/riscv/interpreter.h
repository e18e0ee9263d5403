// Runs a processor's instructions for as long as none concerns anything but its registers and plain memory.
#pragma once

#include <array>
#include <cstdint>

#include "abi.h"
#include "base/l1.h"
#include "riscv/fetch.h"
#include "riscv/image.h"
#include "riscv/trail.h"

namespace xbench::riscv {

using Registers = std::array<uint32_t, kRegisters>;

struct Hart;

// The rest of the core. Each call is for the hart's next instruction, and moves its time on by any stall.
// One that gives false has not been done, and has taken the hart off its processor.
class Bus {
public:
    virtual bool push(Hart& hart, uint32_t word) = 0;
    // It goes on with the steps that follow at once, up to the instruction `end`, and leaves the pc at the last.
    virtual bool step(Hart& hart, uint32_t end) = 0;
    virtual bool load(Hart& hart, uint32_t address, uint32_t& value) = 0;
    virtual bool store(Hart& hart, uint32_t address, uint32_t value) = 0;

protected:
    ~Bus() = default;
};

// The registers of the NoC interfaces, the streams and the Tensix.
constexpr Range kBusAddresses{0xFFB1'1000, 0xFFF0'0000};

// All that a processor has to itself.
struct Hart {
    Registers x;
    uint32_t pc;  // an index into the image's instructions
    uint64_t time;
    uint64_t executed;
    StoreQueue stores;
    InstructionCache cache;
    std::array<uint32_t, 2> last_block;  // for profiles: the first and last of the latest that ran without a jump
    const Image* image;
    L1* l1;
    Trail::Ends ends = Trail::kNoEnds;
    Trail* trail;        // none if no check needs it
    Bus* bus;            // without one, the interpreter stops at those instructions too
    uint32_t ram_floor;  // the offset in `local` at which the kernel's share of the RAM starts
    struct {
        uint8_t ram[abi::kRamBytes];
        abi::Firmware firmware;
    } local;  // from abi::kRamBase on

    const Instruction& next() const { return image->instructions[pc]; }

    // Null unless the bytes are in plain memory.
    const uint8_t* readable(uint32_t address, uint32_t bytes) const {
        const auto within = [&](uint32_t base, const void* start, size_t size) {
            const bool fits = uint64_t{address - base} + bytes <= size;
            return fits ? static_cast<const uint8_t*>(start) + (address - base) : nullptr;
        };
        if (address >= abi::kRamBase) return within(abi::kRamBase, &local, sizeof local);
        if (address >= abi::kCodeBase) return within(abi::kCodeBase, image->code.data(), image->code.size());
        return within(0, l1->bytes, L1::kBytes) ? l1->to_read({address, address + bytes}) : nullptr;
    }
};

// Returns true at the first jump after `cycles` have passed. Returns false, without running it, at an instruction that
// needs the rest of the machine: a trap, a poll, anything illegal, or an access that is guarded or not to plain memory.
bool interpret(Hart& hart, uint64_t cycles);

}  // namespace xbench::riscv
