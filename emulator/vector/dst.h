// The tile registers as the vector unit sees them: rows of 16 values, 64 to a tile, face after face.
#pragma once

#include "compute/registers.h"
#include "vector/instruction.h"

namespace xbench::vector {

class Dst {
public:
    Dst(compute::Registers& registers, bool wormhole) : registers_(registers), wormhole_(wormhole) {}

    // SETRWC, INCRWC, SETC16, and the instructions that only keep the threads in step.
    void control(const Instruction& instruction);

    // The address of a load or store. It moves the row counter on, as the instruction's address mode says.
    uint32_t take_address(const Instruction& instruction);

    // Where in Dst a lane is, as row * 16 + column.
    static uint32_t place(uint32_t address, uint32_t lane) {
        return ((address & ~3) + lane / kRowLanes) * 16 + lane % kRowLanes * 2 + (address >> 1 & 1);
    }

    bool has(uint32_t address) const { return address / kTileRows < registers_.capacity(); }

    // `old` is for the formats that change half of a register.
    void load(uint32_t address, uint32_t format, const Lanes& old, Lanes& result);
    void store(uint32_t address, uint32_t format, const Lanes& values, Mask lanes);

    // The kernel has done something else, which may have moved the tile registers on.
    void forget_tiles() { readable_ = writable_ = {}; }

private:
    static constexpr uint32_t kRows = 1024, kTileRows = 64;

    float* first_word(uint32_t address, bool write);
    // The words that hold 32 values: 16-bit ones are in the top halves.
    void read(uint32_t address, bool wide, Lanes& words);
    void write(uint32_t address, bool wide, const Lanes& words, Mask lanes);
    void configure(uint32_t index, uint32_t value);

    compute::Registers& registers_;
    bool wormhole_;
    uint32_t offset_ = 0, row_ = 0, saved_row_ = 0;
    uint32_t first_mode_ = 0;
    std::array<uint16_t, 8> modes_{};
    std::array<float*, kRows / kTileRows> readable_{}, writable_{};
};

}  // namespace xbench::vector
