"""The other paths under which kernels include the compute API: parts of headers that we keep whole, and older ones."""

# Our header -> the headers whose names it holds.
_PARTS = {
    "common_globals": ["blank"],
    "common": ["cb_api", "compute_kernel_hw_startup", "reg_api", "src_order"],
    "pack": [],
    "reconfig_data_format": [],
    "tile_move_copy": ["eltwise_unary/eltwise_unary"],
    "eltwise_binary": ["bcast"],
    "matmul": [],
    "reduce": [],
    "transpose": ["transpose_dest"],
    "tilize": ["untilize"],
    "pack_untilize": ["experimental/fast_untilize"],
}
_LLK_CALLS = """
    io io_pack io_unpack math_binary_api math_common_api math_matmul_api math_reduce_api math_transpose_dest_api
    math_unary_datacopy_api pack_common_api pack_reduce_api pack_rows_api pack_tile_api pack_untilize_api unpack_A_api
    unpack_AB_api unpack_AB_matmul_api unpack_AB_reduce_api unpack_common_api unpack_reduce_api unpack_tilize_api
    unpack_untilize_api
"""
# Headers of functions that we lack are here too, so that the error names the call, and an unused include does no harm.
_VECTOR = """
    add_int_sfpu atan2 binary_bitwise_sfpu binary_comp binary_fmod binary_max_min binary_remainder binary_shift
    copy_dest_values div_int32_floor div_int32_sfpu eltwise_binary_sfpu gcd isclose layernorm lcm logaddexp logaddexp2
    logsigmoid mask mul_int_sfpu quantization softmax sub_int_sfpu xlogy
"""
_UNARY = """
    activations binop_with_scalar bitwise bitwise_not cbrt clamp comp elu erf_erfc erfinv exp fill gelu
    hardtanh identity isinf_isnan log1p logical_not negative recip relu reverseops rounding rsqrt rsub
    sfpu_split_includes softplus sqrt trigonometry typecast where
"""
_VECTOR_PARTS = [*_VECTOR.split(), *(f"eltwise_unary/{name}" for name in _UNARY.split())]


def _path(name: str) -> str:
    return f"api/compute/{name}.h"


COMPUTE_REPLACED = {_path(header): tuple(map(_path, parts)) for header, parts in _PARTS.items()}
COMPUTE_REPLACED[_path("common_globals")] += (
    *(f"llk_{name}.h" for name in _LLK_CALLS.split()),
    "experimental/llk_math_matmul_custom_api.h",
)
COMPUTE_FALLBACKS = {_path("compute_kernel_api"): tuple(map(_path, _VECTOR_PARTS))}

_NAMES = [*_PARTS, *(part for parts in _PARTS.values() for part in parts), *_VECTOR_PARTS]
COMPUTE_DROPPED = {_path(name): (f"compute_kernel_api/{name}.h",) for name in _NAMES}
COMPUTE_DROPPED[_path("compute_kernel_api")] = ("compute_kernel_api.h",)
COMPUTE_DROPPED[_path("transpose")] += (_path("transpose_wh"), "compute_kernel_api/transpose_wh.h")
