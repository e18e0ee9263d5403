"""The paths of tt-metal's vector headers, and which of ours a kernel gets in their place without `device.tt_metal`."""

_UNARY = """
    activations addcdiv addcmul binop_with_scalar bitwise bitwise_not cbrt clamp comp digamma dropout elu erf_erfc
    erfinv exp fill fmod gelu hardmish hardtanh i0 i1 identity isinf_isnan lerp lgamma log1p logical_not mac mish
    negative polygamma prelu rand rdiv recip relu remainder reverseops rounding rpow rsqrt rsub selu sfpu_int_sum
    sfpu_split_includes shift snake_beta softcap softplus sqrt tanh_derivative tanhshrink threshold trigonometry
    typecast where xielu
"""
_OTHERS = """
    add_int_sfpu atan2 binary_bitwise_sfpu binary_comp binary_fmod binary_max_min binary_remainder binary_shift
    clamped_silu_glu copy_dest_values cumsum div_int32_floor div_int32_sfpu eltwise_binary_sfpu ema gcd isclose
    layernorm lcm logaddexp logaddexp2 logsigmoid mask mul_int_sfpu nextafter quantization reshuffle sfpu_binary_bcast
    situ_glu softmax sub_int_sfpu topk triangle_solve welford xlogy
"""
_WRAPPERS = [
    f"llk_math_eltwise_{arity}_sfpu{part}.h"
    for arity in ("unary", "binary", "ternary")
    for part in ("", "_init", "_macros", "_params")
]
_LOW_LEVEL = """
    ckernel_addrmod.h ckernel_include.h ckernel_instr_params.h ckernel_ops.h ckernel_sfpu.h cmath_common.h
    llk_math_eltwise_sfpu_common.h llk_sfpu_types.h sfpu/ckernel_sfpu_converter.h
"""

# The headers under api/compute.
VECTOR_PARTS = (*_OTHERS.split(), *(f"eltwise_unary/{name}" for name in _UNARY.split()))
VECTOR_FALLBACKS = {
    "api/compute/compute_kernel_api.h": tuple(f"api/compute/{part}.h" for part in VECTOR_PARTS),
    "xbench/vector/wrappers.h": (*_WRAPPERS, *_LOW_LEVEL.split()),
}
