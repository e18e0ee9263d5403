"""Whole commands, as a new user waits for them: the demo with a cold and a warm kernel cache, --help and list."""

import tempfile
from pathlib import Path
from statistics import median

from trivial import XBENCH, cost_of

RUNS = 5
DEMO = [*XBENCH, "+exp=bcast2", "-m", "sb=16384,49152", "device=emu"]

with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    cold = [cost_of(DEMO, folder, XBENCH_CACHE=f"{name}/cache{run}") for run in range(RUNS)]
    warm = [cost_of(DEMO, folder, XBENCH_CACHE=f"{name}/cache0") for _ in range(RUNS)]
    light = {word: [cost_of([*XBENCH, word], folder) for _ in range(RUNS)] for word in ("--help", "list")}

for label, costs, target in [
    ("demo, cold", cold, 10),
    ("demo, warm", warm, 3),
    *((w, c, 0.5) for w, c in light.items()),
]:
    print(f"{label:11} {median(cost.seconds for cost in costs):5.2f} s (target: under {target})")
print(f"demo, largest process: {max(cost.peak_mb for cost in cold + warm):.0f} MB (target: under 1000 in all)")
