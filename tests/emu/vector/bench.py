"""Runs pieces of vector code on four tile registers. Many share one kernel, since building is what takes time."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tests.emu.compute import programs
from xbench.devices.base import TimingRequest
from xbench.hardware.arrays import numpy_dtype
from xbench.hardware.program import Compute

TILES = 4
SHAPE = (TILES, 32, 32)
# Relative: one place of a bfloat16, and four of a float32.
_ROUNDING = {"bfloat16": 2**-7, "float32": 2**-21}

_SOURCE = """
#define WIDE_DST {wide}
#include "api/compute/common.h"
#include "api/compute/compute_kernel_hw_startup.h"
#include "api/compute/tile_move_copy.h"
{prelude}
constexpr DataFormat FLOATS = DST_ACCUM_MODE ? DataFormat::Float32 : DataFormat::Float16_b;
constexpr bool WIDE = DST_ACCUM_MODE;
{functions}
void kernel_main() {{
    compute_kernel_hw_startup(0, 16);
    copy_tile_to_dst_init_short(0);
    cb_reserve_back(0, {tiles});
    cb_push_back(0, {tiles});
    cb_wait_front(0, {tiles});
    cb_reserve_back(16, {tiles});
    tile_regs_acquire();
    for (uint32_t i = 0; i < {tiles}; ++i) copy_tile(0, i, i);
    switch (get_arg_val<uint32_t>(0)) {{
{calls}
    }}
    tile_regs_commit();
    tile_regs_wait();
    for (uint32_t i = 0; i < {tiles}; ++i) pack_tile(i, 16);
    tile_regs_release();
    cb_push_back(16, {tiles});
    cb_pop_front(0, {tiles});
}}
"""


def bits(value):
    """A float32, as a C++ literal of its bits."""
    return f"{int(np.float32(value).view(np.uint32)):#x}u"


def includes(names, folder="api/compute/"):
    return "".join(f'#include "{folder}{name}.h"\n' for name in names.split())


def on_math(code):
    """For code with commas, which MATH() would split."""
    return f"\n#ifdef TRISC_MATH\n{code}\n#endif\n"


def uniform(*ranges):
    """Inputs with a (low, high) for each register. The last serves the rest."""
    return lambda rng: np.stack([rng.uniform(*ranges[min(i, len(ranges) - 1)], SHAPE[1:]) for i in range(TILES)])


def whole(*ranges):
    return lambda rng: np.floor(uniform(*ranges)(rng)).astype(np.int64)


class Case(NamedTuple):
    code: str
    expect: Callable  # of the registers in float64 or int64, the first as many as it takes. NaN means any value.
    inputs: Callable = uniform((-4, 4))
    dtypes: tuple[str, ...] = ("bfloat16", "float32")
    result: str | None = None  # its dtype, if another
    # Beyond the dtype's rounding, relative to the result or to 1 if that is larger. A pair is for bfloat16 and float32.
    error: float | tuple[float, float] = 0
    register: int = 0  # that holds the result
    chips: tuple[str, ...] = ("p150", "n150")


API = includes("compute_kernel_api eltwise_unary/eltwise_unary")


class Bench:
    """`dtype` is the CBs'. 32-bit values go in and out as uint32, which keeps every bit."""

    def __init__(self, device, folder, dtype, pieces, prelude=API, **config):
        self.device, self.dtype, self.names = device, dtype, list(pieces)
        self.config = Compute(fp32_accumulation=dtype == "uint32", **config)
        self.source = folder / f"pieces_{dtype}.cpp"
        self.source.write_text(
            _SOURCE.format(
                prelude=prelude,
                wide=int(self.config.fp32_accumulation),
                tiles=TILES,
                functions="\n".join(f"ALWI void piece{i}() {{ {code} }}" for i, code in enumerate(pieces.values())),
                calls="\n".join(f"case {i}: piece{i}(); break;" for i in range(len(pieces))),
            )
        )

    def prepare(self, name, values, *arguments, result=None):
        """Gives the program, and the memory that it works on. A piece finds `arguments` from runtime arg 1 on."""
        specs = [programs.tiles("before", TILES, self.dtype), programs.tiles("after", TILES, result or self.dtype)]
        cbs = [programs.backed_cb(index, spec) for index, spec in zip((0, 16), specs, strict=True)]
        memory = self.device.allocate(specs)
        memory.write("before", values)
        return programs.program(self.source, self.config, cbs, self.names.index(name), *arguments), memory

    def run(self, name, values, *arguments, result=None):
        """Gives the registers afterwards, packed as the dtype `result` if that is another."""
        program, memory = self.prepare(name, values, *arguments, result=result)
        self.counters = self.device.launch(program).counters
        return memory.read("after")

    def cycles(self, name, *arguments):
        program, _ = self.prepare(name, np.ones(SHAPE, numpy_dtype(self.dtype)), *arguments)
        timing = self.device.time(program, None, TimingRequest(1, 1, False, self.source.with_suffix("")))
        return timing.samples_us[0] * self.device.info.clock_mhz


def timed(code):
    """Repeats all but the first statement, which is the init."""
    init, _, calls = code.partition(";")
    return f"{init}; for (uint32_t i = get_arg_val<uint32_t>(1); i--;) {{ {calls} }}"


def tile_cycles(bench, name):
    """What one more call takes, in a piece that `timed` made."""
    return (bench.cycles(name, 12) - bench.cycles(name, 4)) / 8


def carrier(dtype):
    return dtype if dtype in ("bfloat16", "uint16") else "uint32"


def bench_for(device, folder, dtype, cases, prelude=API, chip="p150"):
    """The cases whose values travel as `dtype`, in one kernel."""
    chosen = {name: case for name, case in cases.items() if dtype in map(carrier, case.dtypes) and chip in case.chips}
    return Bench(device, folder, dtype, {name: case.code for name, case in chosen.items()}, prelude)


def excess(bench, name, case, dtype):
    """The worst error over what is allowed, so a case passes with at most 1. Integers must be exact."""
    values = np.asarray(case.inputs(np.random.default_rng(0))).astype(numpy_dtype(dtype))
    result = case.result or dtype
    after = bench.run(name, values.view(numpy_dtype(bench.dtype)), result=carrier(result))
    error = np.broadcast_to(case.error, 2)[int(result != "bfloat16")]
    with np.errstate(all="ignore"):
        registers = values.astype(np.int64 if "int" in dtype else np.float64)
        wanted = np.asarray(case.expect(*registers[: case.expect.__code__.co_argcount]), np.float64)
        found = after[case.register].view(numpy_dtype(result)).astype(np.float64)
        allowed = _ROUNDING.get(result, 0) * np.abs(wanted) + error * np.maximum(np.abs(wanted), 1)
        ratios = np.where(found == wanted, 0, np.nan_to_num(np.abs(found - wanted) / allowed, nan=np.inf))
    return float(ratios[~np.isnan(np.broadcast_to(wanted, ratios.shape))].max())
