// tt-metal passes some function templates without their <>, which only GCC allows where a type is to be deduced.
#pragma once

#include_next "llk_math_eltwise_binary_sfpu_params.h"

XBENCH_API void _llk_math_eltwise_binary_sfpu_params_(void (&function)(uint32_t, uint32_t, uint32_t), uint32_t a,
                                                      uint32_t b, uint32_t result, VectorMode faces) {
    _llk_math_eltwise_binary_sfpu_params_<decltype(function)>(function, a, b, result, faces);
}
