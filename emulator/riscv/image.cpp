#include "riscv/image.h"

#include <algorithm>
#include <bit>
#include <bitset>
#include <cstring>
#include <stdexcept>

namespace xbench::riscv {
namespace {

using enum Op;

// By funct3.
constexpr Op kRegisterOps[] = {Add, Sll, Slt, Sltu, Xor, Srl, Or, And};
constexpr Op kImmediateOps[] = {AddI, SllI, SltI, SltuI, XorI, SrlI, OrI, AndI};
constexpr Op kMultiplyOps[] = {Mul, Mulh, Mulhsu, Mulhu, Div, Divu, Rem, Remu};
constexpr Op kBranchOps[] = {Beq, Bne, Illegal, Illegal, Blt, Bge, Bltu, Bgeu};
constexpr Op kLoadOps[] = {Lb, Lh, Lw, Illegal, Lbu, Lhu, Illegal, Illegal};
constexpr Op kStoreOps[] = {Sb, Sh, Sw, Illegal, Illegal, Illegal, Illegal, Illegal};

enum Opcode : uint32_t {
    kLoad = 0x03,
    kFence = 0x0F,
    kImmediate = 0x13,
    kAuipc = 0x17,
    kStore = 0x23,
    kRegister = 0x33,
    kLui = 0x37,
    kBranch = 0x63,
    kJalr = 0x67,
    kJal = 0x6F,
};
constexpr uint32_t kMultiplyFunct7 = 0x01, kAlternateFunct7 = 0x20;
constexpr int kLoadsInFlight = 4;

Instruction decode(uint32_t word, uint32_t address) {
    if (word % 4 != 3) return {Push, kDiscard, 0, 0, as_signed(std::rotr(word, 2))};
    const auto bits = [word](int high, int low) {
        return static_cast<int32_t>(word >> low & ((2u << (high - low)) - 1));
    };
    const uint8_t rd = bits(11, 7) ? bits(11, 7) : kDiscard, rs1 = bits(19, 15), rs2 = bits(24, 20);
    const uint32_t funct3 = bits(14, 12), funct7 = bits(31, 25), upper = word & 0xFFFF'F000;
    const int32_t sign = as_signed(word) >> 31, imm = as_signed(word) >> 20;
    const auto jump = [](Op op, uint8_t rd, uint8_t rs1, uint8_t rs2, int32_t bytes) {
        return Instruction{bytes % 4 ? Illegal : op, rd, rs1, rs2, bytes / 4};
    };
    switch (word & 0x7F) {
        case kLui:
            return {AddI, rd, 0, 0, as_signed(upper)};
        case kAuipc:
            return {AddI, rd, 0, 0, as_signed(address + upper)};
        case kFence:
            return {.op = AddI, .fenced = true};
        case kJal:
            return jump(Jal, rd, 0, 0, sign << 20 | bits(19, 12) << 12 | bits(20, 20) << 11 | bits(30, 21) << 1);
        case kJalr:
            return {funct3 ? Illegal : Jalr, rd, rs1, 0, imm};
        case kBranch:
            return jump(kBranchOps[funct3], kDiscard, rs1, rs2,
                        sign << 12 | bits(7, 7) << 11 | bits(30, 25) << 5 | bits(11, 8) << 1);
        case kLoad:
            return {kLoadOps[funct3], rd, rs1, 0, imm};
        case kStore:
            return {kStoreOps[funct3], kDiscard, rs1, rs2, (imm & ~31) | bits(11, 7)};
        case kImmediate: {
            const Op op = kImmediateOps[funct3];
            if (op == SrlI && funct7 == kAlternateFunct7) return {SraI, rd, rs1, 0, imm};
            return {(op == SllI || op == SrlI) && funct7 ? Illegal : op, rd, rs1, 0, imm};
        }
        case kRegister: {
            const Op op = kRegisterOps[funct3];
            if (funct7 == kMultiplyFunct7) return {kMultiplyOps[funct3], rd, rs1, rs2};
            if (funct7 == kAlternateFunct7) return {op == Add ? Sub : op == Srl ? Sra : Illegal, rd, rs1, rs2};
            return {funct7 ? Illegal : op, rd, rs1, rs2};
        }
        case abi::kTrapOpcode:
            return {.op = Trap, .rd = rd, .rs1 = rs1, .rs2 = rs2, .trap = static_cast<abi::Trap>(funct7)};
        case abi::vector::kStepOpcode:
            return {Vector};
        default:
            return {};
    }
}

// A slow result stalls the first instruction that needs it, less whatever ran or stalled in between. A fifth load
// needs the place of the first. The stall is put down to the slow instruction.
void work_out_stalls(std::span<Instruction> instructions, const Timing& timing) {
    struct Result {
        Instruction* instruction = nullptr;
        int64_t ready = 0, ready_from_ram = 0;
    };
    Result results[kRegisters], loads[kLoadsInFlight];
    int64_t cycle = 0, load_count = 0;
    const auto wait_for = [&](const Result& result) {
        if (result.ready > cycle)
            result.instruction->stall = std::max<int64_t>(result.instruction->stall, result.ready - cycle);
        if (result.ready_from_ram > cycle) result.instruction->ram_stall = true;
        cycle = std::max(cycle, result.ready);
    };
    for (Instruction& instruction : instructions) {
        if (!instruction.takes_time()) continue;
        wait_for(results[instruction.rs1]);
        wait_for(results[instruction.rs2]);
        Result& result = results[instruction.rd] = {};
        if (instruction.is_load()) {
            const bool may_read_l1 = instruction.rs1 != kSp;
            Result& place = loads[load_count % kLoadsInFlight];
            if (may_read_l1) wait_for(place);
            result = {&instruction, cycle + (may_read_l1 ? timing.l1_load : timing.ram_load), cycle + timing.ram_load};
            if (may_read_l1) place = result, ++load_count;
        } else if (instruction.op >= Mul && instruction.op < Div) {
            result = {&instruction, cycle + timing.multiply};
        }
        ++cycle;
        if (!instruction.is_load() && !timing.pipelines_multiplies) wait_for(result);
        if (!instruction.is_branch() || instruction.imm > 0) continue;
        // A loop's next turn may need what this one has only begun.
        const int64_t ended = cycle;
        std::bitset<kRegisters> replaced;
        for (const Instruction* next = &instruction + instruction.imm; next < &instruction;
             cycle += next++->takes_time()) {
            for (const uint8_t reg : {next->rs1, next->rs2})
                if (!replaced[reg]) wait_for(results[reg]);
            replaced[next->rd] = true;
        }
        cycle = ended;
    }
}

}  // namespace

Image::Image(std::span<const uint8_t> code, std::span<const uint8_t> ram, uint32_t entry_address, const Timing& timing)
    : code(code.begin(), code.end()), ram(ram.begin(), ram.end()), instructions(code.size() / 4 + 1), timing(timing) {
    if (ram.size() > abi::kRamBytes) throw std::invalid_argument("an image has more RAM than a processor");
    for (uint32_t index = 0; index < outside(); ++index) {
        uint32_t word;
        std::memcpy(&word, &code[4 * index], sizeof word);
        Instruction& instruction = instructions[index] = decode(word, address_of(index));
        if (instruction.op == Illegal) instruction = {};
        // Strings decode as anything, and the interpreter does not check a direct jump's target.
        if ((instruction.is_branch() || instruction.op == Jal) && index + instruction.imm > outside())
            instruction.imm = outside() - index;
        if ((instruction.op == Trap || instruction.op == Vector) && index + 1 == outside()) instruction = {};
        if (instruction.op != Trap && instruction.op != Vector) continue;
        std::memcpy(&instruction.imm, &code[4 * ++index], sizeof instruction.imm);
        instructions[index] = {.op = AddI, .is_filler = true};
    }
    entry = index_of(entry_address);
    vector_steps = extract_steps(code, instructions);
    work_out_stalls(instructions, timing);
    mark_polling_loads(instructions);
    lines.resize(outside() / kLineWords + 1);
    for (uint32_t index = 0; index < outside(); ++index) {
        lines[index / kLineWords].scalar += instructions[index].takes_time();
        lines[index / kLineWords].vector += instructions[index].op == Vector;
    }
}

}  // namespace xbench::riscv
