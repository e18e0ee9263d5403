"""Compute kernels on the emulator: the host's time for a tile matmul, and how far results are from float64's.

The second part runs the tests' kernels on values uniform in [-1, 1], and gives each group's largest difference as a
share of its result's largest value.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from tests.emu.compute.cases import CASES, SETTINGS, Bench, distance, works
from tests.emu.compute.programs import KERNELS, backed_cb, open_emulator, program, stored, tiles
from xbench.hardware.program import Compute

MATMULS = 100_000
TARGET_S = 1.0
GROUPS = {
    "add, sub": ("add", "sub"),
    "mul": ("mul",),
    "matmul": ("matmul",),
    "reduce": ("reduce",),
}


def speed(emu):
    source = KERNELS / "timed/matmul_tiles.cpp"
    specs = {index: tiles(name, 1, "bfloat16") for index, name in ((0, "a"), (1, "b"), (16, "out"))}
    memory = emu.allocate(list(specs.values()))
    for seed, name in enumerate("ab"):
        memory.write(name, stored(np.random.default_rng(seed).uniform(-1, 1, (1, 32, 32)), "bfloat16"))
    cbs = [backed_cb(index, spec) for index, spec in specs.items()]
    for config in (Compute("HiFi4", fp32_accumulation=True), Compute("HiFi4"), Compute("LoFi")):
        emu.launch(program(source, config, cbs, 1))  # builds the kernel
        start = time.process_time()
        emu.launch(program(source, config, cbs, MATMULS))
        seconds = time.process_time() - start
        name = f"{config.fidelity}, {32 if config.fp32_accumulation else 16}-bit"
        verdict = "met" if seconds < TARGET_S else "MISSED"
        print(f"{name}: {MATMULS:,} tile matmuls in {seconds:.2f} s of CPU (target: under {TARGET_S} s, {verdict})")


def accuracy(emu, folder):
    print(f"\n| In, out | Fidelity | Accumulator | {' | '.join(GROUPS)} |\n|{'---|' * (3 + len(GROUPS))}")
    for setting in SETTINGS:
        bench, config = Bench(emu, folder, setting), setting.config
        cells = [
            f"{setting.inputs}, {setting.output}",
            config.fidelity,
            f"{32 if config.fp32_accumulation else 16}-bit",
        ]
        for prefixes in GROUPS.values():
            names = [name for name in CASES if name.startswith(prefixes) and works(setting, name)]
            cells.append(f"{max(distance(bench.run(name), bench.expect(name)) for name in names):.1e}")
        print(f"| {' | '.join(cells)} |", flush=True)


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        emu = open_emulator(folder)
        speed(emu)
        accuracy(emu, folder)


if __name__ == "__main__":
    main()
