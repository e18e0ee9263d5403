"""What the emulator's vector unit gives for each bfloat16. Scripts expect `ttnn.exp` to equal their own `exp_tile`."""

import functools

import numpy as np

from xbench.errors import PointFailure
from xbench.hardware.program import CircularBuffer, Compute, Kernel, Program
from xbench.hardware.tensors import Core, Sharding, TensorSpec
from xbench.scripts.lookalike.session import current

# By stock op: the header in api/compute/eltwise_unary, and the call that ttnn's own kernel makes.
CALLS = {
    **{name: (name, f"{name}_tile") for name in ("exp", "log1p", "sqrt", "rsqrt")},
    **{name: ("trigonometry", f"{name}_tile") for name in ("sin", "cos", "tan")},
    **{name: ("eltwise_unary", f"{name}_tile") for name in ("exp2", "expm1", "log", "tanh", "sigmoid", "silu")},
    "reciprocal": ("recip", "recip_tile"),
    "gelu": ("gelu", "gelu_tile<false>"),
    "erf": ("erf_erfc", "erf_tile<false>"),
}
_TILES = 64  # hold every bfloat16 once
_KERNEL = """\
#include "api/compute/compute_kernel_api.h"
#include "api/compute/tile_move_copy.h"
#include "api/compute/eltwise_unary/eltwise_unary.h"
#include "api/compute/eltwise_unary/{header}.h"

void kernel_main() {{
    init_sfpu(0, 1);
    {init}();
    cb_reserve_back(1, {tiles});
    for (uint32_t tile = 0; tile < {tiles}; ++tile) {{
        tile_regs_acquire();
        copy_tile(0, tile, 0);
        {call}(0);
        tile_regs_commit();
        tile_regs_wait();
        pack_tile(0, 1);
        tile_regs_release();
    }}
    cb_push_back(1, {tiles});
}}
"""


def look_up(name: str, values: np.ndarray) -> np.ndarray | None:
    """Of float32 values that are bfloat16s. None if the emulator cannot run the op."""
    table = _table(name, current().info.arch.name)
    return None if table is None else table[np.ascontiguousarray(values).view(np.uint32) >> 16]


@functools.cache
def _table(name: str, _arch: str) -> np.ndarray | None:
    session, (header, call), cores = current(), CALLS[name], (Core(0, 0),)
    text = _KERNEL.format(header=header, init=call.replace("_tile", "_tile_init"), call=call, tiles=_TILES)
    source = session.files.from_text(text, name, (), {})
    shape = (32 * _TILES, 32)
    specs = [TensorSpec(each, shape, "bfloat16", "tile", "l1", Sharding("height", shape, cores)) for each in "xy"]
    cbs = [CircularBuffer(each.name, n, _TILES, 2048, "bfloat16", cores, each.name) for n, each in enumerate(specs)]
    emulator = session.open_emulator(session.info)
    memory = emulator.allocate(specs)
    memory.write("x", (np.arange(2**16, dtype=np.uint32) << 16).view(np.float32).reshape(shape))
    try:
        emulator.launch(Program((Kernel(name, source.path, source.digest, Compute(), cores),), tuple(cbs)))
    except PointFailure:
        return None
    return np.asarray(memory.read("y"), np.float32).ravel()
