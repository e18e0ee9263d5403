// The emulator's own vector functions of tile registers, for when there is no device.tt_metal. A parameter is the bits
// of a float32. Template arguments that choose among approximations change only the time.
#pragma once

#include "api/compute/tile_move_copy.h"
#include "xbench/vector/built_in_cycles.h"

namespace ckernel {

enum class InputClamping : uint8_t { None, ClampToNegative };
enum class ReciprocalDestAcc { BF16, FP32 };
enum class ReciprocalApproxMode { Default, Precise, Approximate };
enum class RsqrtMode { Default, Fast };
enum class RoundingMode : uint8_t { None, Trunc, Floor };
enum class DstRoundingMode : uint8_t { Default, NearestEven };

}  // namespace ckernel

namespace xbench::compute {

constexpr uint32_t kOne = 0x3F80'0000;

// The fast exponential takes its scale from its init.
inline uint32_t fast_exp_scale = kOne;

struct BuiltIn {
    Function function;
    uint32_t face_cycles;
    Store store = Store::kRound;

    XBENCH_API void of_two(uint32_t x, uint32_t y, uint32_t to, VectorMode faces = VectorMode::RC, uint32_t p = 0,
                           uint32_t q = 0) const {
        const uint32_t timed_faces = static_cast<uint32_t>(faces) | face_cycles << vector::kFaceCyclesShift;
        trap<Trap::kVector>(function, x, y, to, p, q, timed_faces, store);
    }
    XBENCH_API void of_one(uint32_t held, uint32_t p = kOne, uint32_t q = 0, VectorMode faces = VectorMode::RC) const {
        of_two(held, kScalarOperand, held, faces, p, q);
    }
};

}  // namespace xbench::compute

#define XBENCH_BUILT_IN(function, cost, store) \
    xbench::compute::BuiltIn { xbench::compute::Function::function, cost, xbench::compute::Store::store }
#define XBENCH_CYCLES(name) xbench::vector::face_cycles::name

#define XBENCH_INIT(name, function)                                                            \
    template <auto...>                                                                         \
    XBENCH_API void name##_tile_init() {                                                       \
        xbench::trap<xbench::compute::Trap::kVectorInit>(xbench::compute::Function::function); \
    }

// Defines NAME_tile_init and NAME_tile. What follows `store` is the call of BuiltIn.
#define XBENCH_VECTOR(name, parameters, function, cost, store, ...) \
    XBENCH_INIT(name, function)                                     \
    template <auto...>                                              \
    XBENCH_API void name##_tile parameters {                        \
        XBENCH_BUILT_IN(function, cost, store).__VA_ARGS__;         \
    }

#define XBENCH_PLAIN(name) XBENCH_VECTOR(name, (uint32_t held), name, XBENCH_CYCLES(name), kRound, of_one(held))
#define XBENCH_WITH_ONE(name, function, store) \
    XBENCH_VECTOR(name, (uint32_t held, uint32_t p), function, XBENCH_CYCLES(name), store, of_one(held, p))
#define XBENCH_BOUNDED(name)                                                                                 \
    XBENCH_VECTOR(name, (uint32_t held, uint32_t low, uint32_t high), clamp, XBENCH_CYCLES(name), kTruncate, \
                  of_one(held, low, high))
#define XBENCH_OF_TWO(name, function)                                                                       \
    XBENCH_VECTOR(name, (uint32_t x, uint32_t y, uint32_t to, VectorMode faces = VectorMode::RC), function, \
                  XBENCH_CYCLES(name), kRound, of_two(x, y, to, faces))
#define XBENCH_COMPARISON(op)                                                                \
    XBENCH_VECTOR(op##z, (uint32_t held), op, XBENCH_CYCLES(op##z), kRound, of_one(held, 0)) \
    XBENCH_WITH_ONE(unary_##op, op, kRound)                                                  \
    XBENCH_OF_TWO(op##_binary, op)
#define XBENCH_SUM(op)                                                                     \
    XBENCH_INIT(op##_binary, op)                                                           \
    template <DstRoundingMode kRounding = DstRoundingMode::Default, bool = DST_ACCUM_MODE> \
    XBENCH_API void op##_binary_tile(uint32_t x, uint32_t y, uint32_t to) {                \
        if constexpr (kRounding == DstRoundingMode::Default)                               \
            XBENCH_BUILT_IN(op, XBENCH_CYCLES(op##_binary), kTruncate).of_two(x, y, to);   \
        else                                                                               \
            XBENCH_BUILT_IN(op, XBENCH_CYCLES(op##_binary), kRound).of_two(x, y, to);      \
    }
// One that has a faster version, which its first template argument chooses.
#define XBENCH_TWO_SPEEDS(name, fast_by_default)                                                              \
    XBENCH_INIT(name, name)                                                                                   \
    template <bool kFast = fast_by_default, auto...>                                                          \
    XBENCH_API void name##_tile(uint32_t held) {                                                              \
        XBENCH_BUILT_IN(name, kFast ? XBENCH_CYCLES(name##_fast) : XBENCH_CYCLES(name), kRound).of_one(held); \
    }
// And one whose speed the kernel's `approximate` chooses.
#define XBENCH_ROOT(name)                                                                                         \
    XBENCH_VECTOR(name, (uint32_t held), name, APPROX ? XBENCH_CYCLES(name##_fast) : XBENCH_CYCLES(name), kRound, \
                  of_one(held))

namespace ckernel {

// clang-format off
XBENCH_PLAIN(identity) XBENCH_PLAIN(abs) XBENCH_PLAIN(negative) XBENCH_PLAIN(sign) XBENCH_PLAIN(signbit)
XBENCH_PLAIN(square) XBENCH_ROOT(sqrt) XBENCH_ROOT(rsqrt)
XBENCH_PLAIN(floor) XBENCH_PLAIN(ceil) XBENCH_PLAIN(trunc) XBENCH_PLAIN(frac) XBENCH_INIT(rounding_op, floor)
XBENCH_PLAIN(exp2) XBENCH_PLAIN(expm1) XBENCH_PLAIN(log) XBENCH_PLAIN(log1p) XBENCH_PLAIN(erfc)
XBENCH_PLAIN(sin) XBENCH_PLAIN(cos) XBENCH_PLAIN(tan) XBENCH_PLAIN(atan)
XBENCH_PLAIN(relu) XBENCH_PLAIN(silu) XBENCH_PLAIN(hardsigmoid) XBENCH_PLAIN(softsign)
XBENCH_TWO_SPEEDS(tanh, false) XBENCH_TWO_SPEEDS(gelu, true) XBENCH_TWO_SPEEDS(erf, true)

XBENCH_COMPARISON(eq) XBENCH_COMPARISON(ne) XBENCH_COMPARISON(lt) XBENCH_COMPARISON(le) XBENCH_COMPARISON(gt)
XBENCH_COMPARISON(ge)

XBENCH_INIT(binop_with_scalar, add)
XBENCH_WITH_ONE(add_unary, add, kTruncate)
XBENCH_WITH_ONE(sub_unary, sub, kTruncate)
XBENCH_WITH_ONE(mul_unary, mul, kTruncate)
XBENCH_WITH_ONE(div_unary, mul, kTruncate)  // its caller passes the reciprocal
XBENCH_WITH_ONE(rsub_unary, rsub, kRound)
XBENCH_WITH_ONE(unary_max, max, kTruncate)
XBENCH_WITH_ONE(unary_min, min, kTruncate)
XBENCH_WITH_ONE(relu_min, max, kTruncate)
XBENCH_WITH_ONE(relu_max, relu_max, kTruncate)
XBENCH_WITH_ONE(leaky_relu, leaky_relu, kTruncate)
XBENCH_WITH_ONE(heaviside, heaviside, kTruncate)
XBENCH_WITH_ONE(elu, elu, kRound)
XBENCH_WITH_ONE(power, power, kRound)
XBENCH_WITH_ONE(log_with_base, log, kRound)  // the parameter is 1 / ln(base)
XBENCH_BOUNDED(clamp) XBENCH_BOUNDED(hardtanh)

XBENCH_SUM(add) XBENCH_SUM(sub) XBENCH_SUM(rsub)
XBENCH_OF_TWO(mul_binary, mul) XBENCH_OF_TWO(div_binary, div) XBENCH_OF_TWO(power_binary, power)
XBENCH_OF_TWO(binary_max, max) XBENCH_OF_TWO(binary_min, min)

XBENCH_VECTOR(rsub, (uint32_t held, uint32_t p), rsub, XBENCH_CYCLES(rsub_unary), kRound, of_one(held, p))
XBENCH_VECTOR(softplus, (uint32_t held, uint32_t beta, uint32_t, uint32_t threshold), softplus, XBENCH_CYCLES(softplus), kRound,
              of_one(held, beta, threshold))
XBENCH_VECTOR(fill, (uint32_t held, float value), fill, XBENCH_CYCLES(fill), kTruncate,
              of_one(held, __builtin_bit_cast(uint32_t, value)))
XBENCH_INIT(recip, recip) XBENCH_INIT(sigmoid, sigmoid)

XBENCH_API void fill_tile_bitcast(uint32_t held, uint32_t bits) { fill_tile(held, __builtin_bit_cast(float, bits)); }
// clang-format on

template <auto = ReciprocalDestAcc::BF16, auto kMode = ReciprocalApproxMode::Default>
XBENCH_API void recip_tile(uint32_t held, VectorMode faces = VectorMode::RC) {
    constexpr auto mode = static_cast<ReciprocalApproxMode>(kMode);
    constexpr bool fast = mode == ReciprocalApproxMode::Default ? APPROX : mode == ReciprocalApproxMode::Approximate;
    XBENCH_BUILT_IN(recip, fast ? XBENCH_CYCLES(recip_fast) : XBENCH_CYCLES(recip), kRound).of_one(held, 0, 0, faces);
}

template <VectorMode kFaces = VectorMode::RC, bool kFast = false, bool...>
XBENCH_API void sigmoid_tile(uint32_t held) {
    XBENCH_BUILT_IN(sigmoid, kFast ? XBENCH_CYCLES(sigmoid_fast) : XBENCH_CYCLES(sigmoid), kRound)
        .of_one(held, 0, 0, kFaces);
}

template <bool kFast = false, uint32_t kScale = xbench::compute::kOne, auto...>
XBENCH_API void exp_tile_init() {
    using namespace xbench::compute;
    if constexpr (kFast) fast_exp_scale = kScale;
    xbench::trap<Trap::kVectorInit>(Function::exp);
}

// `scale` is the bits of a bfloat16.
template <bool kFast = false, bool kScaled = false, InputClamping = InputClamping::ClampToNegative, int kIterations = 8,
          bool = DST_ACCUM_MODE>
XBENCH_API void exp_tile(uint32_t held, VectorMode faces = VectorMode::RC, uint16_t scale = 0x3F80) {
    using namespace xbench::compute;
    if constexpr (kIterations != 8)
        xbench::trap<Trap::kUnsupported>("exp_tile on parts of faces without device.tt_metal");
    const uint32_t factor = kFast ? fast_exp_scale : kScaled ? uint32_t{scale} << 16 : kOne;
    XBENCH_BUILT_IN(exp, kFast ? XBENCH_CYCLES(exp_fast) : XBENCH_CYCLES(exp), kRound).of_one(held, factor, 0, faces);
}

XBENCH_API void copy_dest_values_init() { identity_tile_init(); }
template <auto...>
XBENCH_API void copy_dest_values(uint32_t from, uint32_t to) {
    XBENCH_BUILT_IN(identity, XBENCH_CYCLES(copy_dest_values), kRound).of_two(from, from, to);
}

}  // namespace ckernel

#undef XBENCH_ROOT
#undef XBENCH_TWO_SPEEDS
#undef XBENCH_SUM
#undef XBENCH_COMPARISON
#undef XBENCH_OF_TWO
#undef XBENCH_BOUNDED
#undef XBENCH_WITH_ONE
#undef XBENCH_PLAIN
#undef XBENCH_VECTOR
#undef XBENCH_INIT
#undef XBENCH_CYCLES
#undef XBENCH_BUILT_IN
