// An instruction of the vector unit, taken apart.
#pragma once

#include <string_view>

#include "tensix/vector/lanes.h"

namespace xbench::tensix::vector {

// The parts of the vector unit. SFPLOADMACRO schedules the first four, in this order.
enum class Part : uint8_t { kSimple, kMultiplier, kRounder, kStore, kLoad, kIdle };

// The operands that an instruction reads.
constexpr uint8_t kReadsA = 1, kReadsB = 2, kReadsC = 4, kReadsAll = 8;

struct Instruction {
    uint32_t word;
    Opcode opcode;
    Part part;
    uint8_t mode = 0;
    uint8_t option = 0;       // a load's or store's address mode, or how SFP_STOCH_RND rounds
    uint8_t destination = 0;  // the field VD
    uint8_t reads = 0;
    bool slow = false;       // its result takes two cycles
    bool predicated = true;  // SFPI's own results are new values, which have all their lanes set
    uint32_t immediate = 0;  // sign-extended
    // What the documents call VA, VB and VC. An instruction that reads VD finds it as `b`; SFPADDI and SFPMULI as `c`.
    Register *a = nullptr, *b = nullptr, *c = nullptr;
    Register* result = nullptr;
    Register* other_result = nullptr;  // of SFPSWAP

    // The vector unit takes nothing but SFPNOP in the next cycle.
    bool blocks() const { return slow && part != Part::kMultiplier; }
};

// Throws if the chip has no such instruction, or the emulator lacks it.
Instruction decode(uint32_t word, RegisterFile& registers, bool wormhole);

// Kernels loop over a few words, so the latest ones are kept.
class Decoder {
public:
    Decoder(RegisterFile& registers, bool wormhole) : registers_(registers), wormhole_(wormhole) {
        known_.fill(decode(encode(Opcode::SFPNOP), registers, wormhole));
    }

    // The result is good until the next call.
    const Instruction& operator()(uint32_t word) {
        Instruction& slot = known_[word * 0x9E37'79B1 >> 25];
        if (slot.word != word) slot = decode(word, registers_, wormhole_);
        return slot;
    }

private:
    RegisterFile& registers_;
    bool wormhole_;
    std::array<Instruction, 128> known_;
};

inline Register* writable(RegisterFile& registers, uint32_t index) {
    return &registers[index < kWritableRegisters ? index : kDiscardRegister];
}

}  // namespace xbench::tensix::vector
