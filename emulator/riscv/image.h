// A kernel's binary, decoded once and shared by every processor that runs it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "abi.h"
#include "riscv/instruction.h"
#include "riscv/steps.h"
#include "riscv/timing.h"

namespace xbench::riscv {

struct Image {
    // Of a cache's line: how many instructions a card would have there. Traps are none, and a step is about one.
    struct Line {
        uint8_t scalar = 0, vector = 0;
    };
    static constexpr uint32_t kLineWords = 4;

    Image(std::span<const uint8_t> code, std::span<const uint8_t> ram, uint32_t entry_address, const Timing& timing);

    static uint32_t address_of(uint32_t index) { return abi::kCodeBase + 4 * index; }

    // An address that is not code gives the last instruction, which is illegal.
    uint32_t index_of(uint32_t address) const {
        const uint32_t offset = address - abi::kCodeBase;
        return offset % 4 == 0 && offset / 4 < outside() ? offset / 4 : outside();
    }
    uint32_t outside() const { return static_cast<uint32_t>(instructions.size() - 1); }

    std::vector<uint8_t> code;  // kernels load their strings from here
    std::vector<uint8_t> ram;   // as it starts: the part of a processor's RAM that a kernel has, which is its top
    std::vector<Instruction> instructions;
    std::vector<Line> lines;
    std::vector<Step> vector_steps;  // by the `imm` of an Op::Vector
    uint32_t entry;
    Timing timing;
};

// Sets `polls` and `fenced` in loops that wait for memory to change, and `steers` on loads.
void mark_polling_loads(std::span<Instruction> instructions);

}  // namespace xbench::riscv
