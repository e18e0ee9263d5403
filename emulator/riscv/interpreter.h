// Runs a processor's instructions for as long as none concerns anything but its registers and plain memory.
#pragma once

#include <array>
#include <cstdint>

#include "abi.h"
#include "machine/l1.h"
#include "riscv/image.h"
#include "riscv/trail.h"

namespace xbench::riscv {

using Registers = std::array<uint32_t, kRegisters>;

// Runs the vector unit's steps for a processor.
class VectorPort {
public:
    virtual void run(const vector::Step& step) = 0;

protected:
    ~VectorPort() = default;
};

// All that a processor has to itself.
struct Hart {
    Registers x;
    uint32_t pc;  // an index into the image's instructions
    uint64_t time;
    uint64_t executed;
    StoreQueue stores;
    // For profiles: the first and last of the latest instructions that ran without a jump, and the latest Op::Vector.
    std::array<uint32_t, 2> last_block;
    uint32_t last_vector_step;
    const Image* image;
    L1* l1;
    Trail* trail;                       // none if no check needs it
    VectorPort* vector_port = nullptr;  // only a compute kernel has one
    uint32_t ram_floor;                 // the offset in `local` at which the chip's RAM starts
    struct {
        uint8_t ram[abi::kRamBytes];
        abi::Context context;
    } local;  // from abi::kRamBase on

    const Instruction& next() const { return image->instructions[pc]; }
};

// Returns true at the first jump after `cycles` have passed. Returns false, without running it, at an instruction that
// needs the rest of the machine: a trap, a poll, anything illegal, or an access that is guarded or not to plain memory.
bool interpret(Hart& hart, uint64_t cycles);

}  // namespace xbench::riscv
