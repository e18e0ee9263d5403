// The TT_ and TTI_ macros of the vector unit's instructions, for when device.tt_metal does not supply them.
#pragma once

#include "lltt.h"

namespace xbench::vector {

// The fields, each shifted to its place.
template <uint32_t... kShifts>
XBENCH_API constexpr uint32_t fields(auto... values) {
    static_assert(sizeof...(values) == sizeof...(kShifts), "this instruction takes another number of operands");
    return (0 + ... + (static_cast<uint32_t>(values) << kShifts));
}

}  // namespace xbench::vector

#define TT_INSN(word) XBENCH_TENSIX(word)
#define TTI_INSN(word) XBENCH_TENSIX(word)

// TT_OP_NAME gives an instruction's word. TTI_NAME and TT_NAME issue it, and differ only on a card.
#define XBENCH_INSTRUCTION(name, ...)                                                                \
    XBENCH_API constexpr uint32_t TT_OP_##name(auto... values) {                                     \
        return encode(xbench::vector::Opcode::name, xbench::vector::fields<__VA_ARGS__>(values...)); \
    }                                                                                                \
    XBENCH_API void TT_##name(auto... values) { XBENCH_TENSIX(TT_OP_##name(values...)); }            \
    XBENCH_API void TTI_##name(auto... values) { XBENCH_TENSIX(TT_OP_##name(values...)); }
#define XBENCH_USUAL(name) XBENCH_INSTRUCTION(name, 12, 8, 4, 0)
#define XBENCH_THREE_SOURCES(name) XBENCH_INSTRUCTION(name, 16, 12, 8, 4, 0)
#define XBENCH_TRANSFER(name) \
    XBENCH_INSTRUCTION(name, 20, 16, xbench::vector::address_mode_shift(xbench::vector::kWormhole), 0)

// clang-format off
XBENCH_USUAL(SFPABS) XBENCH_USUAL(SFPAND) XBENCH_USUAL(SFPCOMPC) XBENCH_USUAL(SFPDIVP2) XBENCH_USUAL(SFPENCC)
XBENCH_USUAL(SFPEXEXP) XBENCH_USUAL(SFPEXMAN) XBENCH_USUAL(SFPIADD) XBENCH_USUAL(SFPLZ) XBENCH_USUAL(SFPMOV)
XBENCH_USUAL(SFPNOT) XBENCH_USUAL(SFPOR) XBENCH_USUAL(SFPPOPC) XBENCH_USUAL(SFPPUSHC) XBENCH_USUAL(SFPSETCC)
XBENCH_USUAL(SFPSETEXP) XBENCH_USUAL(SFPSETMAN) XBENCH_USUAL(SFPSETSGN) XBENCH_USUAL(SFPSHFT) XBENCH_USUAL(SFPSHFT2)
XBENCH_USUAL(SFPSWAP) XBENCH_USUAL(SFPTRANSP) XBENCH_USUAL(SFPXOR)
XBENCH_THREE_SOURCES(SFPADD) XBENCH_THREE_SOURCES(SFPMAD) XBENCH_THREE_SOURCES(SFPMUL)
XBENCH_TRANSFER(SFPLOAD) XBENCH_TRANSFER(SFPSTORE) XBENCH_TRANSFER(SFPLOADMACRO)
XBENCH_INSTRUCTION(SFPADDI, 8, 4, 0) XBENCH_INSTRUCTION(SFPMULI, 8, 4, 0) XBENCH_INSTRUCTION(SFPCAST, 8, 4, 0)
XBENCH_INSTRUCTION(SFPCONFIG, 8, 4, 0) XBENCH_INSTRUCTION(SFPLOADI, 20, 16, 0) XBENCH_INSTRUCTION(SFPLUT, 20, 16, 0)
XBENCH_INSTRUCTION(SFPLUTFP32, 4, 0) XBENCH_INSTRUCTION(SFP_STOCH_RND, 21, 16, 12, 8, 4, 0)
XBENCH_INSTRUCTION(INCRWC, 18, 14, 10, 6) XBENCH_INSTRUCTION(SETRWC, 22, 18, 14, 10, 6, 0)
XBENCH_INSTRUCTION(REPLAY, 14, 4, 1, 0) XBENCH_INSTRUCTION(SETC16, 16, 0) XBENCH_INSTRUCTION(STALLWAIT, 15, 0)
#ifndef ARCH_WORMHOLE
XBENCH_USUAL(SFPARECIP) XBENCH_USUAL(SFPGT) XBENCH_USUAL(SFPLE) XBENCH_THREE_SOURCES(SFPMUL24)
#endif
#define TTI_SFPNOP XBENCH_TENSIX(encode(xbench::vector::Opcode::SFPNOP))
#define TTI_NOP XBENCH_TENSIX(encode(xbench::vector::Opcode::NOP))

#undef XBENCH_TRANSFER
#undef XBENCH_THREE_SOURCES
#undef XBENCH_USUAL
#undef XBENCH_INSTRUCTION

namespace ckernel {

struct p_sfpu {
    static constexpr uint32_t LREG0 = 0, LREG1 = 1, LREG2 = 2, LREG3 = 3, LREG4 = 4, LREG5 = 5, LREG6 = 6, LREG7 = 7,
        LCONST_0_8373 = 8, LCONST_0 = 9, LCONST_1 = 10, LCONST_neg1 = 11, LREG11 = 11, LREG12 = 12, LREG13 = 13,
        LREG14 = 14, LTILEID = 15, kCONST_0 = 0, kCONST_1_FP16A = 0x3C00, kCONST_1_FP16B = 0x3F80;
};
struct p_sfpswap {
    static constexpr uint32_t UNCONDITIONALLY = 0, ALL_ROWS_MAX = 1, ROWS_01_MAX = 2, ROWS_02_MAX = 3, ROWS_03_MAX = 4,
        ROW_0_MAX = 5, ROW_1_MAX = 6, ROW_2_MAX = 7, ROW_3_MAX = 8;
};
struct p_setrwc {
    static constexpr uint32_t CLR_NONE = 0, SET_D = 4, SET_ABD = 7, SET_ABD_F = 15, CR_D = 4, C_TO_CR_MODE = 8;
};
struct p_stall {
    static constexpr bool kWormhole = xbench::vector::kWormhole;
    static constexpr uint32_t STALL_PACK = 4, STALL_MATH = 0x40, STALL_CFG = 0x80, STALL_SFPU = 0x100,
        MATH = kWormhole ? 0x80 : 0x10, WAIT_SFPU = kWormhole ? 0x4000 : 0x800, SFPU1 = WAIT_SFPU;
};
enum class InstrModLoadStore {
    DEFAULT, FP16A, FP16B, FP32, INT32, INT8, LO16, HI16, INT32_2S_COMP = 12, INT8_2S_COMP, LO16_ONLY, HI16_ONLY
};
constexpr uint8_t ADDR_MOD_0 = 0, ADDR_MOD_1 = 1, ADDR_MOD_2 = 2, ADDR_MOD_3 = 3, ADDR_MOD_4 = 4, ADDR_MOD_5 = 5,
    ADDR_MOD_6 = 6, ADDR_MOD_7 = 7;
    // clang-format on

    // How a load or store moves the counters on. Only that of Dst matters to the vector unit.
    struct addr_mod_t {
        struct Counter {
            int16_t incr = 0;
            uint8_t clr = 0, cr = 0, c_to_cr = 0;
        };

        XBENCH_API void set(uint8_t index) const {
            TTI_NOP;  // tt-metal sets the other counters' registers too
            TTI_NOP;
            TT_SETC16(xbench::vector::first_dst_mode_register(xbench::vector::kWormhole) + index,
                      (dest.incr & 0x3FF) | dest.cr << 10 | dest.clr << 11 | dest.c_to_cr << 12);
        }

        Counter srca, srcb, dest, fidelity, bias;
    };

    using lltt::ExecBool, lltt::Exec, lltt::NoExec;

    template <ExecBool kRuns = NoExec>
    XBENCH_API void load_replay_buf(uint32_t start, uint32_t length, auto&& instructions, auto&&... args) {
        lltt::record<kRuns>(start, length);
        instructions(args...);
    }

}  // namespace ckernel
