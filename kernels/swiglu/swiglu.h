// silu(gate) * up in SFPI, good to one place of a bfloat16. Only the math thread includes this.
#pragma once

#include "sfpi.h"

namespace ckernel::sfpu {

// Constants that would otherwise take two instructions to load, for every vector.
inline void swiglu_init() {
    sfpi::vConstFloatPrgm0 = -1.44269504f;  // -1 / ln(2)
    sfpi::vConstFloatPrgm1 = 0.23986403f;   // with the next, a parabola within 0.2% of 2^x from -0.5 to 0.5
    sfpi::vConstFloatPrgm2 = 0.70294180f;
}

// The nearest integer goes straight into the exponent, and a parabola does the rest. x must be from -125 to 125.
sfpi_inline sfpi::vFloat power_of_two(sfpi::vFloat x) {
    // A sum with 1.5 * 2^23 has no room for a fraction, and holds the integer in its last bits.
    const sfpi::vFloat offset = 12582912.0f;
    const sfpi::vFloat sum = x + offset;
    const sfpi::vFloat rest = x - (sum - offset);
    const sfpi::vInt exponent = sfpi::as<sfpi::vInt>(sum) << 23;
    const sfpi::vFloat parabola = (rest * sfpi::vConstFloatPrgm1 + sfpi::vConstFloatPrgm2) * rest + 1.0f;
    return sfpi::as<sfpi::vFloat>(sfpi::as<sfpi::vInt>(parabola) + exponent);
}

// Each step of Newton's method squares the error of the first guess.
sfpi_inline sfpi::vFloat reciprocal_of_positive(sfpi::vFloat x) {
#ifdef ARCH_BLACKHOLE
    sfpi::vFloat guess = sfpi::approx_recip(x);  // within 0.6%
#else
    sfpi::vFloat guess = sfpi::as<sfpi::vFloat>(sfpi::vInt(0x7EF30000) - sfpi::as<sfpi::vInt>(x));  // within 6%
    guess = guess * (2.0f - x * guess);
#endif
    return guess * (2.0f - x * guess);
}

// One face: eight vectors of 32 values. The arguments are tile registers, each 32 vectors long.
inline void swiglu_face(uint32_t gate_tile, uint32_t up_tile, uint32_t out_tile) {
    for (int i = 0; i < 8; ++i) {
        const sfpi::vFloat gate = sfpi::dst_reg[gate_tile * 32];
        const sfpi::vFloat power = sfpi::clamp(gate * sfpi::vConstFloatPrgm0, -120.0f, 120.0f);
        const sfpi::vFloat up = sfpi::dst_reg[up_tile * 32];
        const sfpi::vFloat product = gate * up;
        const sfpi::vFloat result = product * reciprocal_of_positive(power_of_two(power) + 1.0f);
        // A store would cut the value short, so round it first.
        sfpi::dst_reg[out_tile * 32] = sfpi::convert<sfpi::vFloat16b>(result, sfpi::RoundMode::Nearest);
        sfpi::dst_reg++;
    }
}

}  // namespace ckernel::sfpu
