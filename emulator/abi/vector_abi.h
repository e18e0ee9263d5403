// How SFPI drives the vector unit. Both the core and the kernel headers include this file.
//
// A step is two words of a kernel's code. The first is a RISC-V instruction in the R4 format, whose five function bits
// give the Action. The second is a constant, and the step's argument is that constant plus rs1. SFPI's vectors are
// handles, which the kernel keeps and copies like any integer: rs2 holds that of `c`, rs3 that of `d`, and rd gets the
// result's.
#pragma once

#include <stdint.h>

namespace xbench::abi::vector {

constexpr uint32_t kStepOpcode = 0x2B;

enum class Action : uint32_t {
    kNone,

    kOperate,        // the argument is a Tensix instruction, with `c` and `d` in place of the registers VC and VD
    kOtherResult,    // of the latest SFPSWAP
    kConstant,       // the argument's bits, in every lane
    kShortConstant,  // the same, for a value that is known to take one SFPLOADI
    kAdd,
    kMultiply,
    kMultiplyAdd,  // rs1 is a handle too: rs1 * d + c. The constant is SFPMAD's mode.
    kNegate,
    kAssign,         // `c` in the lanes that are enabled, and `d` in the rest
    kReadRegister,   // the argument is an LReg
    kWriteRegister,  // the same

    kCompare,  // c with d. The argument is a `comparison`. The result is no handle, but a bit for each lane.
    kPush,
    kNarrow,  // to the lanes whose bits are set in rs2. The argument is how many instructions && and || have added.
    kElse,
    kPop,
};

enum class Relation : uint8_t { kLess, kAtLeast, kEqual, kUnequal, kGreater, kAtMost };
enum class Numbers : uint8_t { kIntegers, kFloats };

constexpr uint32_t comparison(Relation relation, Numbers numbers) {
    return static_cast<uint32_t>(relation) | static_cast<uint32_t>(numbers) << 8;
}

// The Tensix instructions that the emulator knows.
// clang-format off
enum class Opcode : uint8_t {
    MOP = 0x01, NOP, MOP_CFG, REPLAY,
    MOVD2A = 0x08, MOVDBGA2D, MOVD2B, MOVB2A, ZEROACC = 0x10, ZEROSRC, MOVA2D, MOVB2D, TRNSPSRCB = 0x16, SHIFTXB = 0x18,
    MVMUL = 0x26, ELWMUL, ELWADD, ELWSUB = 0x30, GMPOOL = 0x33, GAPOOL, GATESRCRST, CLEARDVALID, SETRWC, INCRWC,
    PACR = 0x41, UNPACR, UNPACR_NOP, SETDMAREG = 0x45, REG2FLOP = 0x48,
    SETADC = 0x50, SETADCXY, INCADCXY, ADDRCRXY, SETADCZW, INCADCZW, ADDRCRZW, SETDVALID,
    ADDDMAREG, SUBDMAREG, MULDMAREG, SETADCXX = 0x5E, DMANOP = 0x60, STOREREG = 0x67,
    SFPLOAD = 0x70, SFPLOADI, SFPSTORE, SFPLUT, SFPMULI, SFPADDI, SFPDIVP2, SFPEXEXP,
    SFPEXMAN, SFPIADD, SFPSHFT, SFPSETCC, SFPMOV, SFPABS, SFPAND, SFPOR,
    SFPNOT, SFPLZ, SFPSETEXP, SFPSETMAN, SFPMAD, SFPADD, SFPMUL, SFPPUSHC,
    SFPPOPC, SFPSETSGN, SFPENCC, SFPCOMPC, SFPTRANSP, SFPXOR, SFP_STOCH_RND, SFPNOP,
    SFPCAST, SFPCONFIG, SFPSWAP, SFPLOADMACRO, SFPSHFT2, SFPLUTFP32, SFPLE, SFPGT,
    SFPMUL24, SFPARECIP,
    ATGETM = 0xA0, ATRELM, STALLWAIT, SEMINIT, SEMPOST, SEMGET, SEMWAIT,
    WRCFG = 0xB0, RDCFG, SETC16, RMWCIB0, RMWCIB1, RMWCIB2, RMWCIB3, CFGSHIFTMASK = 0xB8,
};
// clang-format on

constexpr uint32_t encode(Opcode opcode, uint32_t fields = 0) { return static_cast<uint32_t>(opcode) << 24 | fields; }

constexpr uint32_t address_mode_shift(bool wormhole) { return wormhole ? 14 : 13; }  // in SFPLOAD and SFPSTORE

}  // namespace xbench::abi::vector
