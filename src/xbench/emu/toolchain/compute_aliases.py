"""The other paths under which kernels include the compute API: parts of headers that we keep whole, and older ones."""

# Headers of functions that we lack are here too, so that the error names the call, and an unused include does no harm.
_VECTOR = """
    add_int_sfpu atan2 binary_bitwise_sfpu binary_comp binary_fmod binary_max_min binary_remainder binary_shift
    copy_dest_values div_int32_floor div_int32_sfpu eltwise_binary_sfpu gcd isclose layernorm lcm logaddexp logaddexp2
    logsigmoid mask mul_int_sfpu quantization softmax sub_int_sfpu xlogy
"""
_UNARY = """
    activations binop_with_scalar bitwise bitwise_not cbrt clamp comp eltwise_unary elu erf_erfc erfinv exp fill gelu
    hardtanh identity isinf_isnan log1p logical_not negative recip relu reverseops rounding rsqrt rsub
    sfpu_split_includes softplus sqrt trigonometry typecast where
"""

# Our header -> the headers whose names it holds.
_PARTS = {
    "common_globals": ["blank"],
    "common": ["cb_api", "compute_kernel_hw_startup", "reg_api", "src_order"],
    "pack": [],
    "reconfig_data_format": [],
    "tile_move_copy": [],
    "eltwise_binary": ["bcast"],
    "matmul": [],
    "reduce": [],
    "transpose": ["transpose_dest", "transpose_wh"],
    "tilize": ["pack_untilize", "untilize"],
    "compute_kernel_api": [*_VECTOR.split(), *(f"eltwise_unary/{name}" for name in _UNARY.split())],
}


def _older_path(name: str) -> str:
    return "compute_kernel_api.h" if name == "compute_kernel_api" else f"compute_kernel_api/{name}.h"


COMPUTE_ALIASES: dict[str, tuple[str, ...]] = {
    f"api/compute/{header}.h": (*(f"api/compute/{part}.h" for part in parts), *map(_older_path, [header, *parts]))
    for header, parts in _PARTS.items()
}
