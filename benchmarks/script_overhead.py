"""What `xbench script` adds to importing torch and launching a script's programs, with a warm kernel cache.

The script is example/bench.py behind `import torch`, and has a bfloat16 tensor as most do. It times its own launches.
"""

import json
import sys
import tempfile
from pathlib import Path
from statistics import median

from trivial import XBENCH, cost_of

RUNS = 7
EXAMPLE = Path(__file__).resolve().parents[1] / "example"
SCRIPT = f"""\
import json, sys, time
import torch
import ttnn

sys.path.insert(0, {str(EXAMPLE)!r})
import bench

launch, seconds = ttnn.generic_op, []


def timed(*args):
    started = time.perf_counter()
    result = launch(*args)
    seconds.append(time.perf_counter() - started)
    return result


ttnn.generic_op = timed
bench.main()
ttnn.to_torch(ttnn.from_torch(torch.ones(1024, 1024), ttnn.bfloat16, layout=ttnn.TILE_LAYOUT))
with open("launches.json", "w") as file:
    json.dump(seconds, file)
"""


def measure(folder: Path) -> tuple[float, float, float]:
    whole = cost_of([*XBENCH, "script", "timed.py", "device=emu"], folder).seconds
    launches = sum(json.loads((folder / "launches.json").read_text()))
    return whole, cost_of([sys.executable, "-c", "import torch"], folder).seconds, launches


with tempfile.TemporaryDirectory() as name:
    Path(name, "timed.py").write_text(SCRIPT)
    _, *runs = (measure(Path(name)) for _ in range(RUNS + 1))  # the first fills the cache

for label, seconds in zip(("xbench script", "import torch", "its launches"), zip(*runs, strict=True), strict=True):
    print(f"{label:14} {median(seconds):5.2f} s")
print(f"{'added':14} {median(whole - torch - launches for whole, torch, launches in runs):5.2f} s (target: under 1.5)")
