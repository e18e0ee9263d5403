// The cycles that tt-metal's own version of each built-in function takes on the emulator, for one face.
// `python benchmarks/vector_times.py TT_METAL --built-in` fills in the numbers.
#pragma once

#include "api/compute/common_globals.h"
#include "xbench/vector_instruction.h"

namespace xbench::vector::face_cycles {

// With 16-bit and with 32-bit tile registers.
constexpr uint32_t of(uint32_t blackhole16, uint32_t blackhole32, uint32_t wormhole16, uint32_t wormhole32) {
    if (kWormhole) return DST_ACCUM_MODE ? wormhole32 : wormhole16;
    return DST_ACCUM_MODE ? blackhole32 : blackhole16;
}

constexpr uint32_t abs = of(34, 34, 36, 36);
constexpr uint32_t add_binary = of(42, 42, 52, 52);
constexpr uint32_t add_unary = of(36, 36, 46, 46);
constexpr uint32_t atan = of(418, 322, 468, 348);
constexpr uint32_t binary_max = of(29, 29, 32, 32);
constexpr uint32_t binary_min = of(29, 29, 32, 32);
constexpr uint32_t ceil = of(114, 114, 124, 124);
constexpr uint32_t clamp = of(114, 114, 116, 116);
constexpr uint32_t copy_dest_values = of(26, 26, 28, 28);
constexpr uint32_t cos = of(240, 242, 242, 252);
constexpr uint32_t div_binary = of(250, 322, 325, 380);
constexpr uint32_t div_unary = of(36, 36, 46, 46);
constexpr uint32_t elu = of(396, 388, 398, 390);
constexpr uint32_t eq_binary = of(115, 115, 118, 118);
constexpr uint32_t eqz = of(50, 50, 52, 52);
constexpr uint32_t erf = of(378, 378, 468, 468);
constexpr uint32_t erf_fast = of(314, 314, 436, 436);
constexpr uint32_t erfc = of(602, 602, 716, 716);
constexpr uint32_t exp = of(143, 322, 170, 324);
constexpr uint32_t exp2 = of(218, 226, 228, 228);
constexpr uint32_t exp_fast = of(26, 26, 28, 28);
constexpr uint32_t expm1 = of(274, 426, 276, 428);
constexpr uint32_t fill = of(19, 19, 22, 22);
constexpr uint32_t floor = of(114, 114, 124, 124);
constexpr uint32_t frac = of(98, 98, 108, 108);
constexpr uint32_t ge_binary = of(107, 107, 142, 142);
constexpr uint32_t gelu = of(682, 698, 732, 780);
constexpr uint32_t gelu_fast = of(50, 50, 60, 60);
constexpr uint32_t gez = of(83, 83, 86, 86);
constexpr uint32_t gt_binary = of(91, 91, 126, 126);
constexpr uint32_t gtz = of(67, 67, 70, 70);
constexpr uint32_t hardsigmoid = of(66, 66, 108, 108);
constexpr uint32_t hardtanh = of(68, 68, 86, 86);
constexpr uint32_t heaviside = of(92, 92, 94, 94);
constexpr uint32_t identity = of(26, 26, 28, 28);
constexpr uint32_t le_binary = of(107, 107, 142, 142);
constexpr uint32_t leaky_relu = of(52, 52, 54, 54);
constexpr uint32_t lez = of(83, 83, 86, 86);
constexpr uint32_t log = of(218, 306, 220, 308);
constexpr uint32_t log1p = of(242, 338, 244, 340);
constexpr uint32_t log_with_base = of(242, 330, 244, 332);
constexpr uint32_t lt_binary = of(91, 91, 126, 126);
constexpr uint32_t ltz = of(67, 67, 70, 70);
constexpr uint32_t mul_binary = of(154, 42, 157, 52);
constexpr uint32_t mul_unary = of(36, 36, 46, 46);
constexpr uint32_t ne_binary = of(115, 115, 118, 118);
constexpr uint32_t negative = of(34, 34, 36, 36);
constexpr uint32_t nez = of(50, 50, 52, 52);
constexpr uint32_t power = of(748, 1148, 798, 1286);
constexpr uint32_t power_binary = of(754, 1314, 804, 1436);
constexpr uint32_t recip = of(68, 51, 140, 164);
constexpr uint32_t recip_fast = of(12, 12, 132, 132);
constexpr uint32_t relu = of(44, 44, 46, 46);
constexpr uint32_t relu_max = of(53, 53, 94, 94);
constexpr uint32_t relu_min = of(44, 44, 46, 46);
constexpr uint32_t rsqrt = of(266, 258, 284, 276);
constexpr uint32_t rsqrt_fast = of(178, 170, 204, 196);
constexpr uint32_t rsub_binary = of(42, 42, 52, 52);
constexpr uint32_t rsub_unary = of(108, 36, 110, 46);
constexpr uint32_t sigmoid = of(306, 418, 372, 476);
constexpr uint32_t sigmoid_fast = of(50, 50, 60, 60);
constexpr uint32_t sign = of(74, 74, 76, 76);
constexpr uint32_t signbit = of(13, 13, 16, 16);
constexpr uint32_t silu = of(322, 426, 388, 492);
constexpr uint32_t sin = of(208, 210, 210, 220);
constexpr uint32_t softplus = of(402, 394, 436, 428);
constexpr uint32_t softsign = of(130, 130, 196, 196);
constexpr uint32_t sqrt = of(250, 242, 268, 260);
constexpr uint32_t sqrt_fast = of(162, 154, 188, 180);
constexpr uint32_t square = of(66, 26, 76, 28);
constexpr uint32_t sub_binary = of(42, 42, 52, 52);
constexpr uint32_t sub_unary = of(36, 36, 46, 46);
constexpr uint32_t tan = of(298, 458, 404, 564);
constexpr uint32_t tanh = of(128, 338, 138, 364);
constexpr uint32_t tanh_fast = of(34, 34, 44, 44);
constexpr uint32_t trunc = of(90, 90, 92, 92);
constexpr uint32_t unary_eq = of(76, 76, 70, 70);
constexpr uint32_t unary_ge = of(68, 68, 78, 78);
constexpr uint32_t unary_gt = of(68, 68, 78, 78);
constexpr uint32_t unary_le = of(68, 68, 78, 78);
constexpr uint32_t unary_lt = of(68, 68, 78, 78);
constexpr uint32_t unary_max = of(23, 23, 26, 26);
constexpr uint32_t unary_min = of(23, 23, 26, 26);
constexpr uint32_t unary_ne = of(76, 76, 70, 70);

}  // namespace xbench::vector::face_cycles
