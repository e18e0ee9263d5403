// Between floats and integers of each width.
#pragma once

#include "xbench/vector/conditions.h"

namespace sfpi {

// Ties go away from zero, whatever the older name says.
enum class RoundMode { NearestAway, NearestStochastic, Zero, Nearest = 0, NearestEven = 0, Stochastic = 1 };

namespace impl_ {

sfpi_inline sfpu_t narrowed(uint32_t conversion, RoundMode rounding, sfpu_t value, uint32_t places = 0,
                            sfpu_t amounts = {}) {
    const uint32_t fields = static_cast<uint32_t>(rounding) << 21 | (places & 31) << 16 | conversion;
    return act<Action::kOperate>(encode(Opcode::SFP_STOCH_RND, fields), value, amounts);
}

sfpi_inline sfpu_t cast_to_float(sfpu_t value, RoundMode rounding) {
    return operate(Opcode::SFPCAST, rounding == RoundMode::NearestStochastic, value);
}

sfpi_inline vInt smag_to_int(vSMag value) {
    vInt result = as<vInt>(value);
    v_if(result < 0) { result = 0 - vInt(operate(Opcode::SFPSETSGN, 1, result.get())); }
    v_endif;
    return result;
}

sfpi_inline vSMag int_to_smag(vInt value) {
    if constexpr (!kWormhole) return operate(Opcode::SFPCAST, SFPCAST_MOD1_INT32_TO_SM32, value.get());
    return as<vSMag>(smag_to_int(as<vSMag>(value)));  // it is its own inverse
}

template <typename To>
constexpr uint32_t kConversion = std::same_as<To, vFloat16a>   ? SFPSTOCHRND_MOD1_FP32_TO_FP16A
                                 : std::same_as<To, vFloat16b> ? SFPSTOCHRND_MOD1_FP32_TO_FP16B
                                 : std::same_as<To, vUInt8>    ? SFPSTOCHRND_MOD1_FP32_TO_UINT8
                                 : std::same_as<To, vSMag8>    ? SFPSTOCHRND_MOD1_FP32_TO_SMAG8
                                 : std::same_as<To, vUInt16>   ? SFPSTOCHRND_MOD1_FP32_TO_UINT16
                                 : std::same_as<To, vSMag16>   ? SFPSTOCHRND_MOD1_FP32_TO_SMAG16
                                                               : ~0u;

}  // namespace impl_

template <std::derived_from<impl_::vVal> To, std::derived_from<impl_::vVal> From>
sfpi_inline To convert(From value, RoundMode rounding = RoundMode::NearestStochastic) {
    if constexpr (std::derived_from<From, To>) {
        return value;
    } else if constexpr (std::derived_from<From, vFloat>) {
        static_assert(impl_::kConversion<To> != ~0u, "a vFloat converts only to types of 8 or 16 bits");
        return To(impl_::narrowed(impl_::kConversion<To>, rounding, value.get()));
    } else if constexpr (std::same_as<From, vInt>) {
        return convert<To>(impl_::int_to_smag(value), rounding);
    } else {
        static_assert(std::derived_from<From, vSMag> || std::derived_from<From, vMag>, "a vUInt does not convert");
        if constexpr (std::derived_from<To, vFloat>) {
            return convert<To>(vFloat(impl_::cast_to_float(value.get(), rounding)), rounding);
        } else {
            static_assert(std::same_as<To, vInt> || std::same_as<To, vSMag>,
                          "integers do not convert to narrower ones");
            if constexpr (std::derived_from<From, vMag>) return as<To>(value);
            return as<To>(impl_::smag_to_int(as<vSMag>(value)));
        }
    }
}

// The older names. Their integers are all signs and magnitudes.
#define XBENCH_FROM_FLOAT(name, Result, Narrow)                                                \
    sfpi_inline Result name(vFloat value, RoundMode rounding = RoundMode::NearestStochastic) { \
        return as<Result>(convert<Narrow>(value, rounding));                                   \
    }                                                                                          \
    sfpi_inline Result name(vFloat value, int stochastic) { return name(value, RoundMode{stochastic != 0}); }
XBENCH_FROM_FLOAT(float_to_fp16a, vFloat, vFloat16a)
XBENCH_FROM_FLOAT(float_to_fp16b, vFloat, vFloat16b)
XBENCH_FROM_FLOAT(float_to_uint8, vUInt, vUInt8)
XBENCH_FROM_FLOAT(float_to_int8, vInt, vSMag8)
XBENCH_FROM_FLOAT(float_to_uint16, vUInt, vUInt16)
XBENCH_FROM_FLOAT(float_to_int16, vInt, vSMag16)
#undef XBENCH_FROM_FLOAT

sfpi_inline vFloat int32_to_float(impl_::vVal value, RoundMode rounding = RoundMode::NearestStochastic) {
    return impl_::cast_to_float(value.get(), rounding);
}
sfpi_inline vFloat int32_to_float(impl_::vVal value, int stochastic) {
    return int32_to_float(value, RoundMode{stochastic != 0});
}

#define XBENCH_DESCALE(name, Result, conversion)                                                           \
    sfpi_inline Result name(vInt value, vUInt places, RoundMode rounding = RoundMode::NearestStochastic) { \
        return impl_::narrowed(conversion, rounding, value.get(), 0, places.get());                        \
    }                                                                                                      \
    sfpi_inline Result name(vInt value, impl_::Scalar auto places,                                         \
                            RoundMode rounding = RoundMode::NearestStochastic) {                           \
        return impl_::narrowed(conversion | SFPSTOCHRND_MOD1_IMM8, rounding, value.get(), places);         \
    }                                                                                                      \
    sfpi_inline Result name(vInt value, auto places, int stochastic) {                                     \
        return name(value, places, RoundMode{stochastic != 0});                                            \
    }
XBENCH_DESCALE(int32_to_uint8, vUInt, SFPSTOCHRND_MOD1_INT32_TO_UINT8)
XBENCH_DESCALE(int32_to_int8, vInt, SFPSTOCHRND_MOD1_INT32_TO_INT8)
#undef XBENCH_DESCALE

}  // namespace sfpi
