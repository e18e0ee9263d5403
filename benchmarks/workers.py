"""Two emulator workers against one, on bcast2 points."""

import tempfile
from pathlib import Path
from statistics import median

from trivial import XBENCH, cost_of

RUNS = 3
SWEEP = [*XBENCH, "+exp=bcast2", "device=emu", "-m", "sb=range(32768,49152,64)"]

with tempfile.TemporaryDirectory() as name:
    cost_of([*XBENCH, "+exp=bcast2", "device=emu"], Path(name))
    pairs = [[cost_of([*SWEEP, f"device.workers={n}"], Path(name)).seconds for n in (1, 2)] for _ in range(RUNS)]
one, two = map(median, zip(*pairs, strict=True))
print(
    f"256 points, whole command: {one:.1f} s with one worker, {two:.1f} s with two: {one / two:.2f} times (target: 1.7)"
)
