// The vector unit's functions of tile registers. A parameter is the bits of a float32.
//
// Template arguments that only choose among approximations are accepted and make no difference.
#pragma once

#include "api/compute/tile_move_copy.h"

namespace ckernel {

enum class InputClamping : uint8_t { None, ClampToNegative };
enum class ReciprocalDestAcc { BF16, FP32 };
enum class ReciprocalApproxMode { Default, Precise, Approximate };
enum class RsqrtMode { Default, Fast };
enum class DstRoundingMode : uint8_t { Default, NearestEven };

}  // namespace ckernel

namespace xbench::compute {

constexpr uint32_t kOne = 0x3F80'0000;

// The fast exponential takes its scale from its init.
inline uint32_t fast_exp_scale = kOne;

XBENCH_API void of_two(Function function, uint32_t x, uint32_t y, uint32_t to, Store store = Store::kRound,
                       VectorMode faces = VectorMode::RC) {
    trap<Trap::kVector>(function, x, y, to, 0, 0, faces, store);
}

XBENCH_API void of_one(Function function, uint32_t held, uint32_t p = kOne, uint32_t q = 0, Store store = Store::kRound,
                       VectorMode faces = VectorMode::RC) {
    trap<Trap::kVector>(function, held, kScalarOperand, held, p, q, faces, store);
}

}  // namespace xbench::compute

#define XBENCH_INIT(name, function)                                                            \
    template <auto...>                                                                         \
    XBENCH_API void name##_tile_init() {                                                       \
        xbench::trap<xbench::compute::Trap::kVectorInit>(xbench::compute::Function::function); \
    }

// Defines NAME_tile_init and NAME_tile. The rest of the arguments are those of `call`, after the function.
#define XBENCH_VECTOR(name, parameters, call, function, ...) \
    XBENCH_INIT(name, function)                              \
    template <auto...>                                       \
    XBENCH_API void name##_tile parameters {                 \
        using namespace xbench::compute;                     \
        call(Function::function, __VA_ARGS__);               \
    }

#define XBENCH_PLAIN(name) XBENCH_VECTOR(name, (uint32_t held), of_one, name, held)
#define XBENCH_WITH_ONE(name, function, store) \
    XBENCH_VECTOR(name, (uint32_t held, uint32_t p), of_one, function, held, p, 0, Store::store)
#define XBENCH_OF_TWO(name, function) \
    XBENCH_VECTOR(name, (uint32_t x, uint32_t y, uint32_t to), of_two, function, x, y, to)
#define XBENCH_COMPARISON(op)                                  \
    XBENCH_VECTOR(op##z, (uint32_t held), of_one, op, held, 0) \
    XBENCH_WITH_ONE(unary_##op, op, kRound)                    \
    XBENCH_OF_TWO(op##_binary, op)
#define XBENCH_SUM(op)                                                                                            \
    XBENCH_INIT(op##_binary, op)                                                                                  \
    template <DstRoundingMode kRounding = DstRoundingMode::Default, bool = DST_ACCUM_MODE>                        \
    XBENCH_API void op##_binary_tile(uint32_t x, uint32_t y, uint32_t to) {                                       \
        using namespace xbench::compute;                                                                          \
        of_two(Function::op, x, y, to, kRounding == DstRoundingMode::Default ? Store::kTruncate : Store::kRound); \
    }

namespace ckernel {

// clang-format off
XBENCH_PLAIN(identity) XBENCH_PLAIN(abs) XBENCH_PLAIN(negative) XBENCH_PLAIN(sign) XBENCH_PLAIN(signbit)
XBENCH_PLAIN(square) XBENCH_PLAIN(sqrt) XBENCH_PLAIN(rsqrt)
XBENCH_PLAIN(floor) XBENCH_PLAIN(ceil) XBENCH_PLAIN(trunc) XBENCH_PLAIN(frac) XBENCH_INIT(rounding_op, floor)
XBENCH_PLAIN(exp2) XBENCH_PLAIN(expm1) XBENCH_PLAIN(log) XBENCH_PLAIN(log1p) XBENCH_PLAIN(erf) XBENCH_PLAIN(erfc)
XBENCH_PLAIN(sin) XBENCH_PLAIN(cos) XBENCH_PLAIN(tan) XBENCH_PLAIN(atan) XBENCH_PLAIN(tanh)
XBENCH_PLAIN(relu) XBENCH_PLAIN(gelu) XBENCH_PLAIN(silu) XBENCH_PLAIN(hardsigmoid) XBENCH_PLAIN(softsign)

XBENCH_COMPARISON(eq) XBENCH_COMPARISON(ne) XBENCH_COMPARISON(lt) XBENCH_COMPARISON(le) XBENCH_COMPARISON(gt)
XBENCH_COMPARISON(ge)

XBENCH_INIT(binop_with_scalar, add)
XBENCH_WITH_ONE(add_unary, add, kTruncate)
XBENCH_WITH_ONE(sub_unary, sub, kTruncate)
XBENCH_WITH_ONE(mul_unary, mul, kTruncate)
XBENCH_WITH_ONE(div_unary, mul, kTruncate)  // its caller passes the reciprocal
XBENCH_WITH_ONE(rsub_unary, rsub, kRound)
XBENCH_WITH_ONE(rsub, rsub, kRound)
XBENCH_WITH_ONE(unary_max, max, kTruncate)
XBENCH_WITH_ONE(unary_min, min, kTruncate)
XBENCH_WITH_ONE(relu_min, max, kTruncate)
XBENCH_WITH_ONE(relu_max, relu_max, kTruncate)
XBENCH_WITH_ONE(leaky_relu, leaky_relu, kTruncate)
XBENCH_WITH_ONE(heaviside, heaviside, kTruncate)
XBENCH_WITH_ONE(elu, elu, kRound)
XBENCH_WITH_ONE(power, power, kRound)
XBENCH_WITH_ONE(log_with_base, log, kRound)  // the parameter is 1 / ln(base)

XBENCH_SUM(add) XBENCH_SUM(sub) XBENCH_SUM(rsub)
XBENCH_OF_TWO(mul_binary, mul) XBENCH_OF_TWO(div_binary, div) XBENCH_OF_TWO(power_binary, power)
    // clang-format on

    XBENCH_VECTOR(binary_max, (uint32_t x, uint32_t y, uint32_t to, VectorMode faces = VectorMode::RC), of_two, max, x,
                  y, to, Store::kRound, faces)
        XBENCH_VECTOR(binary_min, (uint32_t x, uint32_t y, uint32_t to, VectorMode faces = VectorMode::RC), of_two, min,
                      x, y, to, Store::kRound, faces)
            XBENCH_VECTOR(recip, (uint32_t held, VectorMode faces = VectorMode::RC), of_one, recip, held, 0, 0,
                          Store::kRound, faces) XBENCH_VECTOR(clamp, (uint32_t held, uint32_t low, uint32_t high),
                                                              of_one, clamp, held, low, high, Store::kTruncate)
                XBENCH_VECTOR(hardtanh, (uint32_t held, uint32_t low, uint32_t high), of_one, clamp, held, low, high,
                              Store::kTruncate)
                    XBENCH_VECTOR(softplus, (uint32_t held, uint32_t beta, uint32_t, uint32_t threshold), of_one,
                                  softplus, held, beta, threshold)
                        XBENCH_VECTOR(fill, (uint32_t held, float value), of_one, fill, held,
                                      __builtin_bit_cast(uint32_t, value), 0, Store::kTruncate)

                            XBENCH_API void fill_tile_bitcast(uint32_t held, uint32_t bits) {
    fill_tile(held, __builtin_bit_cast(float, bits));
}

XBENCH_INIT(sigmoid, sigmoid)
template <VectorMode kFaces = VectorMode::RC, bool... kOptions>
XBENCH_API void sigmoid_tile(uint32_t held) {
    using namespace xbench::compute;
    of_one(Function::sigmoid, held, 0, 0, Store::kRound, kFaces);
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
    static_assert(kIterations == 8, "the emulator lacks exp_tile on parts of faces: use a card or ttsim");
    using namespace xbench::compute;
    of_one(Function::exp, held,
           kFast     ? fast_exp_scale
           : kScaled ? uint32_t{scale} << 16
                     : kOne,
           0, Store::kRound, faces);
}

XBENCH_API void copy_dest_values_init() { identity_tile_init(); }
template <DataFormat kFormat>
XBENCH_API void copy_dest_values(uint32_t from, uint32_t to) {
    xbench::compute::of_two(xbench::compute::Function::identity, from, from, to);
}

}  // namespace ckernel

#undef XBENCH_SUM
#undef XBENCH_COMPARISON
#undef XBENCH_OF_TWO
#undef XBENCH_WITH_ONE
#undef XBENCH_PLAIN
#undef XBENCH_VECTOR
#undef XBENCH_INIT
