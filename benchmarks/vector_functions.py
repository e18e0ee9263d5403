"""Runs tt-metal's vector functions against numpy, and counts the ckernel_sfpu_*.h files that those which pass cover.

    python benchmarks/vector_functions.py [--tt-metal FOLDER] [--chip n150] [--only CASE ...]

A case covers the files that its machine code came from, according to the compiler's debug information.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.emu.compute.programs import open_emulator
from tests.emu.vector.bench import SHAPE, Bench, bench_for, carrier, excess
from tests.emu.vector.wheel import CASES, PRELUDE
from xbench.emu.toolchain import builder, tt_metal
from xbench.errors import PointFailure
from xbench.hardware.arrays import numpy_dtype


def short(path: str, arch: str) -> str:
    """The same for a file of the tree and for the debug information's name for it."""
    return path.rpartition(f"{arch}/")[2]


def sources_of_cases(bench: Bench, tree: tt_metal.TtMetal) -> dict[str, set[str]]:
    program, _ = bench.prepare(bench.names[0], np.zeros(SHAPE, numpy_dtype(bench.dtype)))
    _, binary, _ = builder.build(program.kernels[0], bench.device.info, program.cbs, tree)
    lines = binary._source_map
    places = [(address, place.file) for address, place in lines._rows if place]
    places += [(span.start, each.call.file) for each in lines._inlined for span in each.spans]
    addresses, files = map(np.array, zip(*places, strict=True))

    def sources(function: str) -> set[str]:
        spans = (span for each in lines._inlined if each.call.callee == function for span in each.spans)
        return {file for span in spans for file in files[(addresses >= span.start) & (addresses < span.stop)]}

    return {name: sources(f"piece{index}") for index, name in enumerate(bench.names)}


def problem_of(bench: Bench, name: str, dtype: str) -> str | None:
    try:
        error = excess(bench, name, CASES[name], dtype)
    except PointFailure as failure:
        return str(failure)
    return f"{error:.3g} times the allowed error" if error > 1 else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tt-metal", default="pinned", metavar="FOLDER")
    parser.add_argument("--chip", default="p150")
    parser.add_argument("--only", nargs="+", choices=CASES, default=CASES, metavar="CASE")
    options = parser.parse_args()
    tree, cases = tt_metal.find(options.tt_metal), {name: CASES[name] for name in options.only}
    covered, runs, failures = set(), 0, 0
    with tempfile.TemporaryDirectory() as scratch:
        device = open_emulator(Path(scratch), chip=options.chip, tt_metal=options.tt_metal)
        for carried in ("bfloat16", "uint32", "uint16"):
            bench = bench_for(device, Path(scratch), carried, cases, PRELUDE, options.chip)
            for name, sources in (sources_of_cases(bench, tree) if bench.names else {}).items():
                dtypes = [dtype for dtype in cases[name].dtypes if carrier(dtype) == carried]
                for dtype in dtypes:
                    runs += 1
                    if problem := problem_of(bench, name, dtype):
                        failures += 1
                        print(f"{name} in {dtype}: {problem}")
                    else:
                        covered |= sources
    print(f"{runs - failures} of {runs} runs pass.")
    if len(cases) == len(CASES):
        arch = device.info.arch.name
        paths = list(tree.root.glob(f"tt_metal/**/*{arch}/**/ckernel_sfpu_*.h"))
        files = {short(str(path), arch) for path in paths if "{" in path.read_text()}
        missing = sorted(files - {short(path, arch) for path in covered})
        print(f"Of {len(paths)} files, {len(paths) - len(files)} only include another.")
        print(f"The runs cover {len(files) - len(missing)}. The others:", *missing, sep="\n  ")
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
