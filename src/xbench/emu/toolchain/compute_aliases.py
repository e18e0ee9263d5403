"""The other paths under which kernels include the compute API: parts of headers that we keep whole, and older ones."""

from xbench.emu.toolchain.vector_aliases import VECTOR_PARTS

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


def _path(name: str) -> str:
    return f"api/compute/{name}.h"


COMPUTE_REPLACED: dict[str, tuple[str, ...]] = {
    _path(header): tuple(map(_path, parts)) for header, parts in _PARTS.items()
}
COMPUTE_REPLACED[_path("common_globals")] += (
    *(f"llk_{name}.h" for name in _LLK_CALLS.split()),
    "experimental/llk_math_matmul_custom_api.h",
)

_NAMES = [*_PARTS, "eltwise_unary/eltwise_unary", *(part for parts in _PARTS.values() for part in parts), *VECTOR_PARTS]
COMPUTE_DROPPED: dict[str, tuple[str, ...]] = {_path(name): (f"compute_kernel_api/{name}.h",) for name in _NAMES}
COMPUTE_DROPPED[_path("compute_kernel_api")] = ("compute_kernel_api.h",)
COMPUTE_DROPPED[_path("transpose")] += (_path("transpose_wh"), "compute_kernel_api/transpose_wh.h")
