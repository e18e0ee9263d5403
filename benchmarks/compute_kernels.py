"""Compute kernels on the emulator: the host's time for a tile matmul, and how far results are from ttsim's.

The second part needs `make rig`, and XBENCH_TTSIM naming ttsim's Blackhole library. It runs the tests' kernels on
values uniform in [-1, 1], and gives each group's largest difference as a share of its result's largest value.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from tests import rig
from tests.emu.compute.cases import CASES, SETTINGS, Bench, distance, refusal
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


def accuracy(emu, ttnn, folder):
    print("\nemulator from ttsim (ttsim from float64)")
    print(f"| in-out-fidelity-accumulator | moves | {' | '.join(GROUPS)} |")
    for setting in SETTINGS:
        ours, theirs = (Bench(device, folder, setting) for device in (emu, ttnn))
        runs = {name: (ours.run(name), theirs.run(name)) for name in CASES if not refusal(setting, name)}
        moves = [name for name in runs if CASES[name].exact]
        cells = [f"{max(distance(*runs[name]) for name in moves):.1e}"]
        for prefixes in GROUPS.values():
            names = [name for name in runs if name.startswith(prefixes)]
            apart = max(distance(*runs[name]) for name in names)
            error = max(distance(runs[name][1], ours.expect(name)) for name in names)
            cells.append(f"{apart:.1e} ({error:.1e})")
        print(f"| {setting} | {' | '.join(cells)} |", flush=True)


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        emu = open_emulator(folder)
        speed(emu)
        if not (rig.TTSIM and rig.PYTHON.exists()):
            print("No accuracy figures: they need `make rig` and XBENCH_TTSIM.")
            return
        with rig.open_device(folder / "logs") as ttnn:
            accuracy(emu, ttnn, folder)


if __name__ == "__main__":
    main()
