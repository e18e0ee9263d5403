"""How many of the vector unit's instructions the emulator runs in a second of CPU time.

    python benchmarks/vector_speed.py [--tt-metal FOLDER]

Each of tt-metal's functions is called on a tile many times in one launch, with the checks on. The best launch counts.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.emu.compute.programs import open_emulator, stored
from tests.emu.vector.bench import API, SHAPE, Bench, includes

TARGET_MILLIONS = 20
CALLS = 500
TRIES = 30
PRELUDE = API + includes("exp gelu recip sqrt", "api/compute/eltwise_unary/")
# Between them they use SFPI with and without conditions, raw instructions, tables and SFPLOADMACRO.
FUNCTIONS = {
    "sqrt": ("sqrt_tile_init()", "sqrt_tile(0)"),
    "gelu": ("gelu_tile_init<false>()", "gelu_tile<false>(0)"),
    "tanh": ("tanh_tile_init()", "tanh_tile(0)"),
    "exp": ("exp_tile_init()", "exp_tile(0)"),
    "fast gelu": ("gelu_tile_init<true>()", "gelu_tile<true>(0)"),
    "recip": ("recip_tile_init()", "recip_tile(0)"),
}


def millions_a_second(bench: Bench, name: str) -> float:
    program, _ = bench.prepare(name, stored(np.random.default_rng(0).uniform(0.5, 2, SHAPE), bench.dtype))
    start = time.process_time()
    instructions = bench.device.launch(program).counters["vector_instructions"]
    return instructions / (time.process_time() - start) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tt-metal", default="pinned", metavar="FOLDER")
    # Each call gets a fresh tile, or its values would run off to a fixed point.
    pieces = {
        name: f"{init}; for (int i = 0; i < {CALLS}; ++i) {{ copy_tile(0, 0, 0); {call}; }}"
        for name, (init, call) in FUNCTIONS.items()
    }
    with tempfile.TemporaryDirectory() as scratch:
        device = open_emulator(Path(scratch), tt_metal=parser.parse_args().tt_metal)
        bench = Bench(device, Path(scratch), "bfloat16", pieces, PRELUDE)
        for name in FUNCTIONS:
            best = max(millions_a_second(bench, name) for _ in range(TRIES))
            print(f"{name:10} {best:5.1f} million a second (target {TARGET_MILLIONS})")


if __name__ == "__main__":
    main()
