// How kernels drive the vector unit. Both the core and the kernel headers include this file.
//
// A step is two words of a kernel's code. The first is a RISC-V instruction in the R4 format, whose five function bits
// give the Action. The second is a constant, and the step's argument is that constant plus rs1. SFPI's vectors are
// handles, which the kernel keeps and copies like any integer: rs2 holds that of `c`, rs3 that of `d`, and rd gets the
// result's.
#pragma once

#include <stdint.h>

namespace xbench::abi::vector {

// The RISC-V opcodes of a step.
constexpr uint32_t kBlackholeStep = 0x2B, kWormholeStep = 0x5B;

enum class Action : uint32_t {
    kIssue,  // the argument is a Tensix instruction
    kSeed,   // of the random numbers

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
    NOP = 0x02, REPLAY = 0x04, SETRWC = 0x37, INCRWC = 0x38, DMANOP = 0x60,
    SFPLOAD = 0x70, SFPLOADI, SFPSTORE, SFPLUT, SFPMULI, SFPADDI, SFPDIVP2, SFPEXEXP,
    SFPEXMAN, SFPIADD, SFPSHFT, SFPSETCC, SFPMOV, SFPABS, SFPAND, SFPOR,
    SFPNOT, SFPLZ, SFPSETEXP, SFPSETMAN, SFPMAD, SFPADD, SFPMUL, SFPPUSHC,
    SFPPOPC, SFPSETSGN, SFPENCC, SFPCOMPC, SFPTRANSP, SFPXOR, SFP_STOCH_RND, SFPNOP,
    SFPCAST, SFPCONFIG, SFPSWAP, SFPLOADMACRO, SFPSHFT2, SFPLUTFP32, SFPLE, SFPGT,
    SFPMUL24, SFPARECIP,
    ATGETM = 0xA0, ATRELM, STALLWAIT, SEMINIT, SEMPOST, SEMGET, SEMWAIT, SETC16 = 0xB2,
};
// clang-format on

constexpr uint32_t encode(Opcode opcode, uint32_t fields = 0) { return static_cast<uint32_t>(opcode) << 24 | fields; }

// A built-in function's trap has its cycles for one face above the faces that it works on.
constexpr uint32_t kFaceCyclesShift = 8;

// The registers that SETC16 writes.
constexpr uint32_t kDstOffsetRegister = 1;
constexpr uint32_t kAddressModeBaseRegister = 2;  // Wormhole's
constexpr uint32_t first_dst_mode_register(bool wormhole) { return wormhole ? 23 : 28; }
constexpr uint32_t address_mode_shift(bool wormhole) { return wormhole ? 14 : 13; }  // in SFPLOAD and SFPSTORE

}  // namespace xbench::abi::vector
