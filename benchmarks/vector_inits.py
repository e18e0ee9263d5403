"""Gives tt-metal's vector functions each other's inits, and counts how well the check of inits foretells wrong values.

    python benchmarks/vector_inits.py [--tt-metal FOLDER] [--chip n150] [--dtype float32] [--groups N] [--rows]

The functions are dealt into groups, each of which is one kernel. A function runs after the init of each other in its
group, and after none. It is wrong if, with the check off, any bit differs from what it gives after its own init.
"""

import argparse
import random
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.emu.compute.programs import open_emulator
from tests.emu.vector.bench import API, SHAPE, Bench, Case, carrier
from tests.emu.vector.wheel import CASES
from xbench.emu.device import Emulator
from xbench.emu.toolchain import tt_metal, vector_api
from xbench.errors import CompileError, PointFailure
from xbench.hardware.arrays import numpy_dtype

GROUP = 16
NO_INIT = GROUP


class Function(NamedTuple):
    init: str
    call: str
    header: str
    case: Case


def functions_of(tree: tt_metal.TtMetal, dtype: str, chip: str) -> list[Function]:
    """The cases that are an init of this tree's API, and then one call."""
    headers = {init.name: header for header, init in vector_api.inits(tree.root).values()}
    found = {}
    for case in CASES.values():
        parts = re.fullmatch(r"((\w+)[^;]*;) ([^;]*;)", case.code)
        if parts and parts[2] in headers and dtype in case.dtypes and chip in case.chips and not case.result:
            found[case.code] = Function(parts[1], parts[3], headers[parts[2]], case)
    return list(found.values())


def bench_of(device: Emulator, folder: Path, group: list[Function], dtype: str) -> Bench:
    """Its arguments choose an init and a call. The functions that this tree spells otherwise are taken out."""
    while True:
        inits = "".join(f"\ncase {n}: {each.init} break;" for n, each in enumerate(group))
        calls = "".join(f"\ncase {n}: {each.call} break;" for n, each in enumerate(group))
        code = f"switch (get_arg_val<uint32_t>(1)) {{{inits}\n}} switch (get_arg_val<uint32_t>(2)) {{{calls}\n}}"
        headers = "".join(f'#include "{header}"\n' for header in sorted({each.header for each in group}))
        prelude = f"#if WIDE_DST\n#define INP_FLOAT32\n#endif\n{API}{headers}"
        bench = Bench(device, Path(tempfile.mkdtemp(dir=folder)), carrier(dtype), {"pair": code}, prelude)
        try:
            bench.run("pair", np.zeros(SHAPE, numpy_dtype(bench.dtype)), NO_INIT, NO_INIT)
            return bench
        except CompileError as error:
            lines = bench.source.read_text().split("\n")
            blamed = "".join(lines[int(n) - 1] for n in re.findall(rf"{bench.source.name}:(\d+)", str(error)))
            kept = [each for each in group if f": {each.init}" not in blamed and f": {each.call}" not in blamed]
            if kept == group:
                raise
            group[:] = kept


def output(bench: Bench, device: Emulator, values: np.ndarray, init: int, call: int) -> bytes | None:
    bench.device = device
    try:
        return bytes(bench.run("pair", values, init, call).tobytes())
    except PointFailure:
        return None


def verdict(bench: Bench, device: Emulator, values: np.ndarray, init: int, call: int) -> tuple[str, str]:
    bench.device = device
    try:
        notes = device.launch(bench.prepare("pair", values, init, call)[0]).notes
    except PointFailure as failure:
        return "fault" if "compute_init" in str(failure) else "another failure", str(failure)
    return next((("note", note) for note in notes if "compute_init" in note), ("silent", ""))


def outcomes(
    checked: Emulator, unchecked: Emulator, folder: Path, group: list[Function], dtype: str
) -> Iterator[tuple[str, str, str]]:
    """What each pair is, the check's verdict, and their description."""
    bench = bench_of(unchecked, folder, group, dtype)
    inits = {"no init;": NO_INIT} | {each.init: n for n, each in enumerate(group)}
    for call, function in enumerate(group):
        values = np.asarray(function.case.inputs(np.random.default_rng(0))).astype(numpy_dtype(dtype))
        values = values.view(numpy_dtype(bench.dtype))
        right = output(bench, unchecked, values, call, call)
        for text, init in inits.items():
            is_right = output(bench, unchecked, values, init, call) == right
            kind = "own init" if text == function.init else "same values" if is_right else "wrong values"
            found, message = verdict(bench, checked, values, init, call)
            yield kind, found, f"{text} {function.call} {message}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tt-metal", default="pinned", metavar="FOLDER")
    parser.add_argument("--chip", default="p150")
    parser.add_argument("--dtype", default="bfloat16", choices=("bfloat16", "float32", "int32"))
    parser.add_argument("--groups", type=int, metavar="N", help="only the first N")
    parser.add_argument("--rows", action="store_true", help="print each pair whose verdict does not fit its values")
    options = parser.parse_args()
    functions = functions_of(tt_metal.find(options.tt_metal), options.dtype, options.chip)
    random.Random(0).shuffle(functions)
    groups = [functions[n : n + GROUP] for n in range(0, len(functions), GROUP)][: options.groups]
    counts: Counter[tuple[str, str]] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        settings = {"chip": options.chip, "tt_metal": options.tt_metal}
        checked = open_emulator(Path(scratch), **settings)
        unchecked = open_emulator(Path(scratch), unchecked=("compute_init",), **settings)
        for group in groups:
            for kind, found, description in outcomes(checked, unchecked, Path(scratch), group, options.dtype):
                counts[kind, found] += 1
                is_fault = found == "fault"
                if options.rows and (found != "silent" if kind == "own init" else is_fault != (kind == "wrong values")):
                    print(f"{kind}, {found}: {description}", flush=True)
    print(f"{sum(map(len, groups))} functions.")
    for (kind, found), count in sorted(counts.items()):
        print(f"{kind}, {found}: {count}")
    sys.exit(any(kind == "wrong values" and found != "fault" for kind, found in counts))


if __name__ == "__main__":
    main()
