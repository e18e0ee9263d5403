// The calls that run a kernel's own vector function over a tile, for when device.tt_metal does not supply them.
#pragma once

#include "api/compute/common_globals.h"
#include "sfpi.h"
#include "xbench/vector/instructions.h"

// tt-metal's headers open this namespace, and kernels count on it.
using namespace sfpi;

enum class SfpuType { unused };

namespace ckernel {
enum DstTileShape { Tile32x32 };
enum UnpackDestination { SrcRegs };
}  // namespace ckernel

namespace ckernel::math {
template <DstTileShape, UnpackDestination>
XBENCH_API void set_dst_write_addr(uint32_t tile) {
    TT_SETC16(xbench::vector::kDstOffsetRegister, tile * 64);
}
template <uint32_t kRows>
XBENCH_API void inc_dst_addr() {
    static_assert(kRows < 16, "an instruction can add at most 15 rows");
    TTI_SETRWC(0, p_setrwc::CR_D, kRows, 0, 0, p_setrwc::SET_D);
}
#ifdef ARCH_WORMHOLE
// Wormhole's instructions have room for four address modes, and vector code gets the last four.
XBENCH_API void set_addr_mod_base() { TTI_SETC16(xbench::vector::kAddressModeBaseRegister, 1); }
XBENCH_API void clear_addr_mod_base() { TTI_SETC16(xbench::vector::kAddressModeBaseRegister, 0); }
#endif
XBENCH_API void reset_counters(uint32_t which) { TT_SETRWC(0, 0, 0, 0, 0, which); }
XBENCH_API void clear_dst_reg_addr() { reset_counters(p_setrwc::SET_D); }
}  // namespace ckernel::math

namespace ckernel::sfpu {
struct Converter {
    static XBENCH_API float as_float(uint32_t bits) { return __builtin_bit_cast(float, bits); }
};
}  // namespace ckernel::sfpu

XBENCH_API void _llk_math_eltwise_sfpu_start_(uint32_t tile) {
    math::set_dst_write_addr<Tile32x32, SrcRegs>(tile);
#ifdef ARCH_WORMHOLE
    math::set_addr_mod_base();
#endif
    TTI_STALLWAIT(p_stall::STALL_SFPU, p_stall::MATH);
}

XBENCH_API void _llk_math_eltwise_sfpu_done_() {
    math::clear_dst_reg_addr();
#ifdef ARCH_WORMHOLE
    TTI_STALLWAIT(p_stall::STALL_CFG, p_stall::WAIT_SFPU);
    math::clear_addr_mod_base();
#endif
}

XBENCH_API void _llk_math_eltwise_sfpu_inc_dst_face_addr_() {
    math::inc_dst_addr<8>();
    math::inc_dst_addr<8>();
}

// `function` does one face.
XBENCH_API void _llk_math_eltwise_unary_sfpu_params_(auto&& function, uint32_t tile, VectorMode faces = VectorMode::RC,
                                                     auto&&... args) {
    _llk_math_eltwise_sfpu_start_(tile);
    if (faces != VectorMode::RC && faces != VectorMode::R && faces != VectorMode::C) {
        function(args...);
    } else {
        for (uint32_t face = 0; face < 4; ++face) {
            if (faces == VectorMode::RC || (faces == VectorMode::R ? face < 2 : face % 2 == 0)) function(args...);
            _llk_math_eltwise_sfpu_inc_dst_face_addr_();
        }
    }
    _llk_math_eltwise_sfpu_done_();
}

XBENCH_API void _llk_math_eltwise_binary_sfpu_params_(auto&& function, uint32_t a, uint32_t b, uint32_t result,
                                                      VectorMode faces = VectorMode::RC, auto&&... args) {
    _llk_math_eltwise_unary_sfpu_params_(function, 0, faces, a, b, result, args...);
}

XBENCH_API void _llk_math_eltwise_ternary_sfpu_params_(auto&& function, uint32_t a, uint32_t b, uint32_t c,
                                                       uint32_t result, VectorMode faces = VectorMode::RC,
                                                       auto&&... args) {
    _llk_math_eltwise_unary_sfpu_params_(function, 0, faces, a, b, c, result, args...);
}

namespace xbench::vector {

XBENCH_API void init() {
    TTI_SFPCONFIG(0, SFPCONFIG_DEST_SFPU_CTRL, SFPCONFIG_MOD1_ARG_IMM);
    addr_mod_t{}.set(ADDR_MOD_7);
    math::reset_counters(p_setrwc::SET_ABD_F);
}

XBENCH_API void init(auto&& function, auto&&... args) {
    init();
    function(args...);
}

}  // namespace xbench::vector

#define XBENCH_INITS(arity)                                                \
    template <SfpuType>                                                    \
    XBENCH_API void _llk_math_eltwise_##arity##_sfpu_init_() {             \
        xbench::vector::init();                                            \
    }                                                                      \
    namespace ckernel {                                                    \
    template <SfpuType, auto...>                                           \
    XBENCH_API void llk_math_eltwise_##arity##_sfpu_init(auto&&... args) { \
        xbench::vector::init(args...);                                     \
    }                                                                      \
    }
XBENCH_INITS(unary)
XBENCH_INITS(binary)
XBENCH_INITS(ternary)
#undef XBENCH_INITS

// In each macro, `options` is a function's template arguments in parentheses.
#define XBENCH_BARE(...) __VA_ARGS__
#define XBENCH_CALL(arity, function, ...) \
    _llk_math_eltwise_##arity##_sfpu_params_(::ckernel::sfpu::XBENCH_BARE function, __VA_ARGS__)

#define SFPU_UNARY_CALL(sync, wide, function, options, ...) \
    XBENCH_CALL(unary, (function<XBENCH_BARE options>), __VA_ARGS__)
#define SFPU_BINARY_CALL(sync, wide, function, options, ...) \
    XBENCH_CALL(binary, (function<XBENCH_BARE options>), __VA_ARGS__)
#define SFPU_TERNARY_CALL(sync, wide, function, options, ...) \
    XBENCH_CALL(ternary, (function<XBENCH_BARE options>), __VA_ARGS__)
#define SFPU_UNARY_CALL_NO_TEMPLATE_ARGS(sync, wide, function, ...) XBENCH_CALL(unary, (function), __VA_ARGS__)
#define SFPU_BINARY_CALL_NO_TEMPLATE_ARGS(sync, wide, function, ...) XBENCH_CALL(binary, (function), __VA_ARGS__)
#define SFPU_TERNARY_CALL_NO_TEMPLATE_ARGS(sync, wide, function, ...) XBENCH_CALL(ternary, (function), __VA_ARGS__)

#define SFPU_UNARY_INIT(kind) ::xbench::vector::init()
#define SFPU_UNARY_INIT_FN(kind, function, options) ::xbench::vector::init(function<XBENCH_BARE options>)
#define SFPU_UNARY_INIT_FN_ARGS(kind, function, options, ...) \
    ::xbench::vector::init(function<XBENCH_BARE options>, __VA_ARGS__)
#define SFPU_BINARY_INIT SFPU_UNARY_INIT
#define SFPU_BINARY_INIT_FN SFPU_UNARY_INIT_FN
#define SFPU_BINARY_INIT_FN_ARGS SFPU_UNARY_INIT_FN_ARGS
#define SFPU_BINARY_INIT_FN_NO_ARGS(kind, function) ::xbench::vector::init(function)
#define SFPU_TERNARY_INIT SFPU_UNARY_INIT
#define SFPU_TERNARY_INIT_FN SFPU_UNARY_INIT_FN
#define SFPU_TERNARY_INIT_FN_ARGS SFPU_UNARY_INIT_FN_ARGS
#define SFPU_TERNARY_INIT_FN_NO_ARGS SFPU_BINARY_INIT_FN_NO_ARGS
