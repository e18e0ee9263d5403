// The Tensix instructions that the emulator knows, and the unit that runs each.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>

#include "vector_abi.h"

namespace xbench::tensix {

using abi::vector::encode;
using abi::vector::Opcode;

constexpr Opcode opcode_of(uint32_t word) { return static_cast<Opcode>(word >> 24); }

enum class Unit : uint8_t {
    kUnknown,
    kNone,
    kCounters,
    kSync,
    kWait,
    kPacker,
    kUnpackers,
    kScalar,
    kMatrix,
    kConfig,
    kVector
};

inline constexpr std::array<Unit, 256> kUnits = [] {
    using enum Opcode;
    std::array<Unit, 256> units{};
    const auto assign = [&](Unit unit, std::initializer_list<Opcode> opcodes) {
        for (const Opcode opcode : opcodes) units[static_cast<uint8_t>(opcode)] = unit;
    };
    assign(Unit::kNone, {NOP});
    assign(Unit::kCounters, {SETADC, SETADCXY, INCADCXY, ADDRCRXY, SETADCZW, INCADCZW, ADDRCRZW, SETADCXX, SETDVALID});
    assign(Unit::kSync, {ATGETM, ATRELM, SEMINIT, SEMPOST, SEMGET, SEMWAIT});
    assign(Unit::kWait, {STALLWAIT});
    assign(Unit::kPacker, {PACR});
    assign(Unit::kUnpackers, {UNPACR, UNPACR_NOP});
    assign(Unit::kScalar, {SETDMAREG, REG2FLOP, ADDDMAREG, SUBDMAREG, MULDMAREG, DMANOP, STOREREG});
    assign(Unit::kMatrix, {MOVD2A, MOVDBGA2D, MOVD2B, MOVB2A, ZEROACC, ZEROSRC, MOVA2D, MOVB2D, TRNSPSRCB, SHIFTXB});
    assign(Unit::kMatrix, {MVMUL, ELWMUL, ELWADD, ELWSUB, GMPOOL, GAPOOL, GATESRCRST, CLEARDVALID, SETRWC, INCRWC});
    assign(Unit::kConfig, {WRCFG, RDCFG, SETC16, RMWCIB0, RMWCIB1, RMWCIB2, RMWCIB3, CFGSHIFTMASK});
    for (auto opcode = static_cast<uint8_t>(SFPLOAD); opcode <= static_cast<uint8_t>(SFPARECIP); ++opcode)
        units[opcode] = Unit::kVector;
    return units;
}();

// The bits of a wait's block mask that hold up a unit's instructions.
constexpr uint32_t blocked_by(Unit unit) {
    constexpr uint16_t kMasks[] = {0, 0, 0x001, 0x002, 0x1FF, 0x005, 0x009, 0x021, 0x040, 0x080, 0x100};
    return kMasks[static_cast<int>(unit)];
}

}  // namespace xbench::tensix
