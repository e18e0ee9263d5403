#include "tensix/vector/instruction.h"

namespace xbench::tensix::vector {
namespace {

using enum Opcode;
using enum Part;

// Where an instruction keeps its fields.
enum class Layout : uint8_t { kTransfer, kWideImmediate, kImmediate16, kImmediate12, kThreeSources, kRounding };
using enum Layout;

struct Kind {
    std::string_view name;
    Part part;
    Layout layout;
    uint8_t reads;
    uint16_t blackhole_modes, wormhole_modes;  // a bit for each mode that the chip has
};

constexpr uint8_t A = kReadsA, B = kReadsB, C = kReadsC;
constexpr uint16_t kAny = 0xFFFF;

constexpr std::array<Kind, 256> kKinds = [] {
    std::array<Kind, 256> kinds{};
#define KIND(name, ...) kinds[static_cast<uint8_t>(name)] = {#name, __VA_ARGS__}
    KIND(SFPLOAD, kLoad, kTransfer, 0, kAny, kAny);
    KIND(SFPLOADMACRO, kLoad, kTransfer, 0, kAny, kAny);
    KIND(SFPSTORE, kStore, kTransfer, B, kAny, kAny);
    KIND(SFPLOADI, kLoad, kWideImmediate, 0, 0x0517, 0x0517);
    KIND(SFPNOP, kIdle, kImmediate12, 0, kAny, kAny);

    KIND(SFPMAD, kMultiplier, kThreeSources, A | B | C, kAny, 0x1111);
    KIND(SFPADD, kMultiplier, kThreeSources, A | B | C, kAny, 0x1111);
    KIND(SFPMUL, kMultiplier, kThreeSources, A | B | C, kAny, 0x1111);
    KIND(SFPMUL24, kMultiplier, kThreeSources, A | B, 0x3333, 0);
    KIND(SFPMULI, kMultiplier, kImmediate16, C, 0x0505, 0x0101);
    KIND(SFPADDI, kMultiplier, kImmediate16, C, 0x0505, 0x0101);
    KIND(SFPLUT, kMultiplier, kWideImmediate, kReadsAll, 0x1111, 0x1111);
    KIND(SFPLUTFP32, kMultiplier, kImmediate12, kReadsAll, kAny, kAny);

    KIND(SFP_STOCH_RND, kRounder, kRounding, C, kAny, kAny);
    KIND(SFPSHFT2, kRounder, kImmediate12, B | C, 0x007F, 0x007F);

    KIND(SFPABS, kSimple, kImmediate12, C, 0x0003, 0x0003);
    KIND(SFPAND, kSimple, kImmediate12, B | C, 0x0003, 0x0001);
    KIND(SFPOR, kSimple, kImmediate12, B | C, 0x0003, 0x0001);
    KIND(SFPXOR, kSimple, kImmediate12, B | C, kAny, kAny);
    KIND(SFPNOT, kSimple, kImmediate12, C, kAny, kAny);
    KIND(SFPARECIP, kSimple, kImmediate12, C, 0x0007, 0);
    KIND(SFPCAST, kSimple, kImmediate12, C, 0x000F, 0x0003);
    KIND(SFPDIVP2, kSimple, kImmediate12, C, 0x0003, 0x0003);
    KIND(SFPEXEXP, kSimple, kImmediate12, C, 0x0F0F, 0x0F0F);
    KIND(SFPEXMAN, kSimple, kImmediate12, C, 0x0003, 0x0003);
    KIND(SFPGT, kSimple, kImmediate12, B | C, kAny, 0);
    KIND(SFPLE, kSimple, kImmediate12, B | C, kAny, 0);
    KIND(SFPIADD, kSimple, kImmediate12, B | C, kAny, kAny);
    KIND(SFPLZ, kSimple, kImmediate12, C, 0x5555, 0x5555);
    KIND(SFPMOV, kSimple, kImmediate12, C, 0x0107, 0x0107);
    KIND(SFPSETEXP, kSimple, kImmediate12, B | C, 0x0007, 0x0007);
    KIND(SFPSETMAN, kSimple, kImmediate12, B | C, 0x0003, 0x0003);
    KIND(SFPSETSGN, kSimple, kImmediate12, B | C, 0x0003, 0x0003);
    KIND(SFPSHFT, kSimple, kImmediate12, B | C, 0x00AF, 0x0003);
    KIND(SFPSWAP, kSimple, kImmediate12, B | C, kAny, kAny);
    KIND(SFPTRANSP, kSimple, kImmediate12, kReadsAll, kAny, kAny);
    KIND(SFPCONFIG, kSimple, kImmediate16, 0, kAny, kAny);
    KIND(SFPSETCC, kSimple, kImmediate12, C, kAny, kAny);
    KIND(SFPENCC, kSimple, kImmediate12, 0, kAny, kAny);
    KIND(SFPCOMPC, kSimple, kImmediate12, 0, kAny, kAny);
    KIND(SFPPUSHC, kSimple, kImmediate12, 0, kAny, 0x0001);
    KIND(SFPPOPC, kSimple, kImmediate12, 0, kAny, kAny);

#undef KIND
    return kinds;
}();

[[noreturn]] void refuse(uint32_t word, uint32_t mode, bool wormhole) {
    const Kind& kind = kKinds[word >> 24];
    const char* chip = wormhole ? "Wormhole" : "Blackhole";
    if (kind.name.empty()) throw Mistake(text("the instruction ", hex(word), " is not the vector unit's"));
    if (wormhole && !kind.wormhole_modes) throw Mistake(text(chip, " has no ", kind.name));
    throw Mistake(text(kind.name, " has no mode ", mode, " on ", chip));
}

// Some modes take an immediate in place of a register, or name a register in the immediate's bits.
Instruction with_operands_of_mode(Instruction instruction, RegisterFile& registers) {
    const uint32_t mode = instruction.mode;
    Register* const named = &registers[instruction.immediate & 15];
    switch (instruction.opcode) {
        case SFPIADD:
        case SFPSETEXP:
        case SFPSETMAN:
        case SFPSETSGN:
            if (mode & 1) instruction.reads = C;
            break;
        case SFPSETCC:
            if (mode & 9) instruction.reads = 0;
            break;
        case SFPSHFT:
            if (mode & 1) instruction.reads = mode & 4 ? C : B;
            break;
        case SFPAND:
        case SFPOR:
            if (mode) instruction.b = named;
            break;
        case SFPARECIP:
            instruction.b = named;
            if (mode == 1) instruction.reads = B | C;
            break;
        case SFPSHFT2:
            instruction.b = named;
            instruction.reads = mode < 3 ? kReadsAll : mode < 5 ? C : mode == 5 ? B | C : B;
            instruction.slow = mode >= 2 && mode <= 4;
            break;
        case SFPSWAP:
            instruction.slow = true;
            break;
        default:
            break;
    }
    return instruction;
}

}  // namespace

Instruction decode(uint32_t word, RegisterFile& registers, bool wormhole) {
    const Kind& kind = kKinds[word >> 24];
    const auto nibble = [word](uint32_t low) -> uint8_t { return word >> low & 15; };
    const bool leads = kind.layout == kTransfer || kind.layout == kWideImmediate;
    const uint8_t mode = nibble(leads ? 16 : 0), destination = nibble(leads ? 20 : 4);
    if (!((wormhole ? kind.wormhole_modes : kind.blackhole_modes) >> mode & 1)) refuse(word, mode, wormhole);

    Instruction instruction{.word = word,
                            .opcode = static_cast<Opcode>(word >> 24),
                            .part = kind.part,
                            .mode = mode,
                            .destination = destination,
                            .reads = kind.reads,
                            .slow = kind.part == kMultiplier,
                            .a = &registers[nibble(16)],
                            .b = &registers[destination],
                            .c = &registers[nibble(8)],
                            .result = writable(registers, destination),
                            .other_result = writable(registers, nibble(8))};
    switch (kind.layout) {
        case kTransfer:
            instruction.option = (word & 0xFFFF) >> address_mode_shift(wormhole);
            instruction.immediate = word & 0x3FF;
            break;
        case kWideImmediate:
            instruction.immediate = word & 0xFFFF;
            break;
        case kImmediate16:
            instruction.immediate = word >> 8 & 0xFFFF;
            instruction.c = instruction.b;
            break;
        case kImmediate12:
            instruction.immediate = static_cast<int32_t>(word << 8) >> 20;
            return with_operands_of_mode(instruction, registers);
        case kRounding:
            instruction.option = word >> 21 & (wormhole ? 1 : 3);
            instruction.immediate = word >> 16 & 31;
            [[fallthrough]];
        case kThreeSources:
            instruction.b = &registers[nibble(12)];
            break;
    }
    return instruction;
}

}  // namespace xbench::tensix::vector
