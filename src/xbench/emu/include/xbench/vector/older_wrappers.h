// How kernels for older tt-metal run their own vector functions. The template argument never did anything.
#pragma once

#include "llk_math_eltwise_unary_sfpu_params.h"

// `faces` was an int.
#define XBENCH_OLDER_WRAPPERS(unary, binary, ternary)                                                                  \
    template <bool, typename Faces = VectorMode>                                                                       \
    XBENCH_DROPPED void unary(auto&& function, uint32_t tile, Faces faces = VectorMode::RC, auto&&... args) {          \
        ::_llk_math_eltwise_unary_sfpu_params_(function, tile, static_cast<VectorMode>(faces), args...);               \
    }                                                                                                                  \
    template <bool, typename Faces = VectorMode>                                                                       \
    XBENCH_DROPPED void binary(auto&& function, uint32_t a, uint32_t b, uint32_t result, Faces faces = VectorMode::RC, \
                               auto&&... args) {                                                                       \
        ::_llk_math_eltwise_unary_sfpu_params_(function, 0, static_cast<VectorMode>(faces), a, b, result, args...);    \
    }                                                                                                                  \
    template <bool, typename Faces = VectorMode>                                                                       \
    XBENCH_DROPPED void ternary(auto&& function, uint32_t a, uint32_t b, uint32_t c, uint32_t result,                  \
                                Faces faces = VectorMode::RC, auto&&... args) {                                        \
        ::_llk_math_eltwise_unary_sfpu_params_(function, 0, static_cast<VectorMode>(faces), a, b, c, result, args...); \
    }

XBENCH_OLDER_WRAPPERS(_llk_math_eltwise_unary_sfpu_params_, _llk_math_eltwise_binary_sfpu_params_,
                      _llk_math_eltwise_ternary_sfpu_params_)
XBENCH_OLDER_WRAPPERS(llk_math_eltwise_unary_sfpu_params, llk_math_eltwise_binary_sfpu_params,
                      llk_math_eltwise_ternary_sfpu_params)
#undef XBENCH_OLDER_WRAPPERS

#define XBENCH_OLDER_STEPS(arity)                                                                    \
    template <DstSync>                                                                               \
    XBENCH_DROPPED void _llk_math_eltwise_##arity##_sfpu_start_(uint32_t tile) {                     \
        _llk_math_eltwise_sfpu_start_(tile);                                                         \
    }                                                                                                \
    XBENCH_DROPPED void _llk_math_eltwise_##arity##_sfpu_done_() { _llk_math_eltwise_sfpu_done_(); } \
    XBENCH_DROPPED void _llk_math_eltwise_##arity##_sfpu_inc_dst_face_addr_() {                      \
        _llk_math_eltwise_sfpu_inc_dst_face_addr_();                                                 \
    }
XBENCH_OLDER_STEPS(unary)
XBENCH_OLDER_STEPS(binary)
#undef XBENCH_OLDER_STEPS
