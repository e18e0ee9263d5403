"""All the cases of tt-metal's vector functions, and what their kernels include."""

from tests.emu.vector.bench import API, includes
from tests.emu.vector.wheel_floats import APPROXIMATE, EXACT
from tests.emu.vector.wheel_integers import INTEGERS
from tests.emu.vector.wheel_layouts import EXPERIMENTAL, LAYOUTS

CASES = EXACT | APPROXIMATE | INTEGERS | LAYOUTS | EXPERIMENTAL

_UNARY = """
    activations addcdiv addcmul binop_with_scalar bitwise bitwise_not cbrt clamp comp digamma dropout elu erf_erfc
    erfinv exp fill fmod gelu hardmish hardtanh i0 i1 identity isinf_isnan lerp lgamma log1p logical_not mac mish
    negative polygamma prelu rand rdiv recip relu remainder rounding rpow rsqrt rsub selu sfpu_int_sum shift snake_beta
    softcap softplus sqrt tanh_derivative tanhshrink threshold trigonometry typecast where xielu
"""
_OTHERS = """
    add_int_sfpu atan2 binary_bitwise_sfpu binary_comp binary_fmod binary_max_min binary_remainder binary_shift
    clamped_silu_glu copy_dest_values cumsum div_int32_floor div_int32_sfpu eltwise_binary_sfpu ema gcd isclose lcm
    logaddexp logaddexp2 logsigmoid mask mul_int_sfpu nextafter quantization reshuffle sfpu_binary_bcast situ_glu
    sub_int_sfpu topk welford xlogy
"""
_MODELS = """add_rsqrt clamped_silu custom_add deepseek_sdpa sdpa_exp_unclamped sdpa_fw
    sdpa_reduce_row silu_scaled smoothstep generalized_moe_gate_topk_single_face"""
_LOW_MODELS = """csa_index_remap fill_negative_zero gated_reduce set_dst_write_addr_offset sinkhorn softmax_k
    sparse_k_filter zero_pad deepseek_top32_rm generic_moe_gate_topk"""

PRELUDE = f"""
#if WIDE_DST
#define INP_FLOAT32
#endif
{API}{includes(_UNARY, "api/compute/eltwise_unary/")}{includes(_OTHERS)}
#ifdef ARCH_BLACKHOLE
{includes("triangle_solve experimental/rope_sfpu")}
#if !WIDE_DST
{includes("experimental/block_max8")}#endif
#endif
#ifdef TRISC_MATH
{includes("add1 cast_fp32_to_fp16a", "ckernel_sfpu_")}{includes("cdf comp tanh_derivative", "sfpu/ckernel_sfpu_")}
#ifdef ARCH_BLACKHOLE
{includes("reduce_custom", "sfpu/ckernel_sfpu_")}
{includes(_MODELS, "experimental/llk_sfpu/ckernel_sfpu_")}{includes(_LOW_MODELS, "sfpu/experimental/ckernel_sfpu_")}
// This one is only for the pack thread.
#define TRISC_PACK
{includes("logit_softcap", "experimental/llk_sfpu/ckernel_sfpu_")}#undef TRISC_PACK
// These two define names that others have taken.
#define dst_tile_size_sfpi sampling_tile_size
#define calculate_fused_max_sub_exp_add_tile sdpa_fused
{includes("sampling sdpa", "experimental/llk_sfpu/ckernel_sfpu_")}
#undef calculate_fused_max_sub_exp_add_tile
#endif
void each_vector(auto function) {{
    _llk_math_eltwise_unary_sfpu_params_([&] {{ for (int i = 0; i < 8; ++i) dst_reg[i] = function(dst_reg[i]); }}, 0);
}}
#endif
"""
