"""Each matrix-unit and packer operation, as a piece of a kernel and as numpy. One kernel holds all the pieces."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tests.emu.compute.programs import backed_cb, program, stored, tiles
from xbench.hardware.dtypes import DTYPES, FULL_TILE, Tile
from xbench.hardware.program import Compute

TILES = 4
SCALES = (0.75, 1.0)  # for sums, and for maxima


class Case(NamedTuple):
    code: str  # for the CBs A, B, S (scalers), ROWS and OUT (or OUT_ROWS)
    expect: Callable  # of the tiles of A and B, and the block in ROWS
    exact: bool = False  # it only moves values
    output: str = "out"


def section(work, packing):
    return f"tile_regs_acquire(); {work} tile_regs_commit(); tile_regs_wait(); {packing} tile_regs_release();"


def held(init, work, count=1, after=""):
    return init + section(work, f"pack_block(0, OUT, {count});") + after


def copied(packing):
    return "copy_init(A);" + section("copy_block(A, 0, 0, 4);", packing)


def corner(values):
    """A tile of zeros with these values in its top left."""
    return np.pad(values, [(0, 32 - side) for side in values.shape])


OPERATORS = {"add": np.add, "sub": np.subtract, "mul": np.multiply}
BROADCASTS = {"rows": ("ROW", np.s_[:1]), "cols": ("COL", np.s_[:, :1]), "scalar": ("SCALAR", np.s_[:1, :1])}


def elementwise_cases():
    for op, f in OPERATORS.items():
        yield (
            op,
            Case(held(f"{op}_init(A, B);", f"{op}_block(A, B, 1, 2, 0, 2);", 2), lambda a, b, _, f=f: f(a[1:3], b[2:])),
        )
        for name, (_, part) in BROADCASTS.items():
            code = held(f"{op}_bcast_{name}_init(A, B);", f"{op}_tiles_bcast_{name}(A, B, 1, 2, 0);")
            yield f"{op}_bcast_{name}", Case(code, lambda a, b, _, f=f, part=part: [f(a[1], b[2][part])])
        for side, order in {"A": 1, "B": -1}.items():
            reuse = f"<EltwiseBinaryReuseDestType::DEST_TO_SRC{side}>"
            work = f"copy_tile(A, 1, 0); {op}_reuse_dest_init{reuse}(B); {op}_reuse_dest_tiles{reuse}(B, 2, 0);"
            yield (
                f"{op}_reuse_{side}",
                Case(held("copy_init(A);", work), lambda a, b, _, f=f, order=order: [f(*[a[1], b[2]][::order])]),
            )
    for name, (kind, part) in BROADCASTS.items():
        calls = [f"unary_bcast{call}<BroadcastType::{kind}>" for call in ("_init", "", "_uninit")]
        code = held(f"{calls[0]}(B);", f"{calls[1]}(B, 1, 0);", after=f"{calls[2]}(B);")
        yield (
            f"broadcast_{name}",
            Case(code, lambda a, b, _, part=part: [np.broadcast_to(b[1][part], (32, 32))], exact=True),
        )


def reduce_cases():
    for scaler, (pool, f) in enumerate({"SUM": np.sum, "MAX": np.max}.items()):
        for along, axes in {"ROW": (0, 2), "COL": (0, 1), "SCALAR": (0, 1, 2)}.items():
            kind = f"<PoolType::{pool}, ReduceDim::REDUCE_{along}>"
            work = f"for (uint32_t i = 0; i < 3; ++i) reduce_tile{kind}(A, S, i, {scaler}, 0);"
            scale = SCALES[scaler] ** (2 if along == "SCALAR" else 1)
            code = held(f"reduce_init{kind}(A, S, OUT);", work, after="reduce_uninit();")
            yield (
                f"reduce_{pool}_{along}".lower(),
                Case(
                    code,
                    lambda a, b, _, f=f, axes=axes, scale=scale: [corner(scale * f(a[:3], axes, keepdims=True)[0])],
                ),
            )


def matmul(init, work, count=1):
    return held(f"reconfig_data_format<SrcOrder::Reverse>(A, B); {init}", work, count)


def relu(config):
    return copied(
        f"pack_relu_config(ReluConfig::{config}); pack_tile(0, OUT);"
        "pack_relu_config(ReluConfig::none()); pack_tile(1, OUT);"
    )


def twice(op):
    return f"{op}_tiles(A, B, 0, 0, 0); {op}_tiles(A, B, 1, 1, 0);"


REUSE_A = "<EltwiseBinaryReuseDestType::DEST_TO_SRCA>"
CASES = {
    "copy": Case(copied("pack_block(0, OUT, 4);"), lambda a, b, _: a, exact=True),
    "pack_out_of_order": Case(
        copied("pack_tile<true>(0, OUT, 1); pack_tile<true>(3, OUT, 0);"), lambda a, b, _: a[[3, 0]], exact=True
    ),
    "pack_in_order_ignores_the_index": Case(
        copied("pack_tile(0, OUT, 1); pack_tile(3, OUT, 0);"), lambda a, b, _: a[[0, 3]], exact=True
    ),
    "pack_accumulating": Case(
        copied(
            "pack_tile<true>(0, OUT, 0); pack_reconfig_l1_acc(1); pack_tile<true>(1, OUT, 0); pack_reconfig_l1_acc(0);"
        ),
        lambda a, b, _: [a[0] + a[1]],
    ),
    "relu": Case(relu("zero()"), lambda a, b, _: [np.maximum(a[0], 0), a[1]], exact=True),
    "relu_above": Case(
        relu("min_threshold(0x3F00)"), lambda a, b, _: [np.where(a[0] > 0.5, a[0], 0), a[1]], exact=True
    ),
    "relu_up_to": Case(relu("max_threshold(0x3F00)"), lambda a, b, _: [np.clip(a[0], 0, 0.5), a[1]], exact=True),
    "release_clears_the_registers": Case(
        copied("") * 2 + held("mul_init(A, B);", "mul_tiles(A, B, 0, 0, 0);"), lambda a, b, _: [a[0] * b[0]]
    ),
    "old_style_locking": Case(
        "copy_init(A); for (uint32_t i = 0; i < 3; ++i)"
        "{ acquire_dst(); copy_tile(A, i, 1); pack_tile(1, OUT); release_dst(); }",
        lambda a, b, _: a[:3],
        exact=True,
    ),
    **dict(elementwise_cases()),
    "reuse_of_a_wide_value": Case(
        held(
            "mul_init(A, B);",
            f"mul_tiles(A, B, 0, 0, 0);add_reuse_dest_init{REUSE_A}(B); add_reuse_dest_tiles{REUSE_A}(B, 1, 0);",
        ),
        lambda a, b, _: [a[0] * b[0] + b[1]],
    ),
    "add_overwrites": Case(held("add_init(A, B);", twice("add")), lambda a, b, _: [a[1] + b[1]]),
    "add_accumulating": Case(held("add_init(A, B, true);", twice("add")), lambda a, b, _: [(a + b)[:2].sum(0)]),
    "mul_accumulates": Case(held("mul_init(A, B);", twice("mul")), lambda a, b, _: [(a * b)[:2].sum(0)]),
    "add_bcast_a_later_row": Case(
        held("add_bcast_rows_init(A, B);", "add_tiles_bcast_rows(A, B, 0, 1, 0, 19);"),
        lambda a, b, _: [a[0] + b[1][19]],
    ),
    "matmul": Case(
        matmul("matmul_init(A, B);", "for (uint32_t k = 0; k < 4; ++k) matmul_tiles(A, B, k, k, 0);"),
        lambda a, b, _: [(a @ b).sum(0)],
    ),
    "matmul_transposed": Case(
        matmul("matmul_init(A, B, 1);", "matmul_tiles(A, B, 1, 2, 0);"), lambda a, b, _: [a[1] @ b[2].T]
    ),
    "matmul_block": Case(
        matmul(
            "matmul_block_init(A, B, 0, 2, 2, 2);",
            "for (uint32_t k = 0; k < 2; ++k) matmul_block(A, B, k, 2 * k, 0, 0, 2, 2, 2);",
            4,
        ),
        lambda a, b, _: [a[2 * i] @ b[j] + a[2 * i + 1] @ b[2 + j] for i in range(2) for j in range(2)],
    ),
    "matmul_tall_block": Case(
        matmul("matmul_block_init(A, B, 0, 1, 2, 3);", "matmul_block(A, B, 0, 1, 0, 0, 1, 2, 3);", 2),
        lambda a, b, _: a[[0, 3]] @ b[1],
    ),
    **dict(reduce_cases()),
    "transpose": Case(
        held("transpose_init(A);", "transpose_block(A, 1, 0, 2);", 2), lambda a, b, _: a[1:3].swapaxes(1, 2), exact=True
    ),
    "copy_transposed": Case(held("copy_init(A, 1, 1);", "copy_tile(A, 1, 0);"), lambda a, b, _: [a[1].T], exact=True),
    "tilize": Case(
        "reconfig_data_format_srca(ROWS); tilize_init(ROWS, 4, OUT);"
        "tilize_block(ROWS, 4, OUT); tilize_uninit(ROWS, OUT);",
        lambda a, b, rows: np.hsplit(rows, 4),
        exact=True,
    ),
    "fast_tilize": Case(
        "reconfig_data_format(ROWS, ROWS); fast_tilize_init(ROWS, 4, OUT);"
        "fast_tilize_block(ROWS, 4, OUT); fast_tilize_uninit(ROWS, OUT, 4);",
        lambda a, b, rows: np.hsplit(rows, 4),
        exact=True,
    ),
    "untilize": Case(
        "pack_reconfig_data_format(OUT_ROWS); untilize_init(A); untilize_block(A, 4, OUT_ROWS); untilize_uninit(A);",
        lambda a, b, _: np.hstack(a),
        exact=True,
        output="out_rows",
    ),
    "pack_untilize": Case(
        "pack_untilize_init<2, 4>(A, OUT_ROWS); for (uint32_t i = 0; i < 2; ++i)"
        "{ cb_wait_front(A, 2); pack_untilize_block<2, 4>(A, 1, OUT_ROWS, i); cb_pop_front(A, 2); }"
        "pack_untilize_uninit(OUT_ROWS);",
        lambda a, b, _: np.hstack(a),
        exact=True,
        output="out_rows",
    ),
}
HEADERS = "common tile_move_copy eltwise_binary bcast matmul reduce transpose tilize untilize pack_untilize"
HEADERS += " experimental/fast_untilize"


def kernel_source(cases, headers=HEADERS):
    includes = "".join(f'#include "api/compute/{name}.h"\n' for name in headers.split())
    pieces = "".join(f"        case {i}: {{ {case.code} }} break;\n" for i, case in enumerate(cases.values()))
    return f"""{includes}
constexpr uint32_t A = 0, B = 1, S = 2, ROWS = 3, OUT = 16, OUT_ROWS = 17;

void kernel_main() {{
    compute_kernel_hw_startup(A, B, OUT);
    cb_reserve_back(A, {TILES});
    cb_push_back(A, {TILES});
    switch (get_arg_val<uint32_t>(0)) {{
{pieces}    }}
}}
"""


@dataclass(frozen=True)
class Setting:
    inputs: str
    output: str
    config: Compute
    tile: Tile = FULL_TILE

    def __str__(self):
        return f"{self.inputs}-{self.output}-{self.config.fidelity}-{32 if self.config.fp32_accumulation else 16}"


SETTINGS = [
    Setting("bfloat16", "bfloat16", Compute("HiFi4")),
    Setting("bfloat16", "float32", Compute("HiFi4", fp32_accumulation=True)),
    Setting("bfloat8_b", "bfloat8_b", Compute("LoFi")),
    Setting("float32", "float32", Compute("HiFi2", fp32_accumulation=True)),
    Setting("float32", "bfloat16", Compute("HiFi3", full_sync=True)),
    Setting("bfloat16", "bfloat16", Compute("HiFi3", fp32_accumulation=True)),
]


def works(setting, name):
    """The others go wrong on ttsim too, or it refuses them."""
    return not (
        (name == "pack_accumulating" and setting.output == "bfloat8_b")
        or (name == "add_bcast_a_later_row" and setting.inputs == "bfloat8_b")
        or (name == "broadcast_rows" and setting.config.fp32_accumulation and setting.inputs != "float32")
    )


def distance(actual, expect):
    """The largest difference, as a share of the largest value."""
    return np.abs(actual - expect).max() / np.abs(expect).max()


def unblocked(dtype):
    return "bfloat16" if DTYPES[dtype].is_block else dtype


class Bench:
    """Runs the cases on a device, with the same seeded inputs each time."""

    def __init__(self, device, folder, setting, cases=CASES, headers=HEADERS, second_tile=None):
        self.device, self.setting, self.cases = device, setting, cases
        self.source = folder / "cases.cpp"
        self.source.write_text(kernel_source(cases, headers))
        inputs, output, tile = setting.inputs, setting.output, setting.tile
        self.specs = {
            0: tiles("a", TILES, inputs, tile=tile),
            1: tiles("b", TILES, inputs, tile=second_tile or tile),
            2: tiles("scalers", 2, inputs, tile=tile),
            3: tiles("rows", TILES, unblocked(inputs), "row_major", tile),
            16: tiles("out", TILES, output, tile=tile),
            17: tiles("out_rows", TILES, unblocked(output), "row_major", tile),
        }
        rng = np.random.default_rng(0)
        low, high = (0, np.iinfo(setting.inputs).max) if "int" in setting.inputs else (-1, 1)
        low = -high if setting.inputs == "int32" else low
        self.values = {
            spec.name: stored(rng.uniform(low, high, spec.shape), spec.dtype, spec.tile) for spec in self.specs.values()
        }
        self.values["scalers"][:] = 0
        self.values["scalers"][:, ::16] = np.reshape(SCALES, (2, 1, 1))

    def expect(self, name):
        return np.array(self.cases[name].expect(*(self.values[each].astype(np.float64) for each in ("a", "b", "rows"))))

    def program(self, name):
        cbs = [
            backed_cb(index, spec, spec.tile if spec.layout == "tile" else self.setting.tile)
            for index, spec in self.specs.items()
        ]
        return program(self.source, self.setting.config, cbs, list(self.cases).index(name))

    def run(self, name):
        memory = self.device.allocate(list(self.specs.values()))
        for tensor, values in self.values.items():
            memory.write(tensor, values)
        self.device.launch(self.program(name))
        with np.errstate(invalid="ignore"):
            return memory.read(self.cases[name].output)[: len(self.expect(name))].astype(np.float64)
