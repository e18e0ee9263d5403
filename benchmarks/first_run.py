"""A transformer layer under the rig's ttnn: its first run with an empty kernel cache, and then its repeats.

The cores at work are CPU time over wall time, for what the first run takes beyond a run with the kernels built.
"""

import json
import os
import tempfile
from pathlib import Path

from emulator_points import ROOT
from trivial import cost_of

SCRIPT = Path(__file__).with_name("scripts") / "transformer_layer.py"
COMMAND = [str(ROOT / ".rig/bin/python"), "-m", "xbench", "script", str(SCRIPT), "device=emu", "run.ttnn=real", "--"]

with tempfile.TemporaryDirectory() as name:
    cold, warm, _ = (cost_of([*COMMAND, passes], Path(name), XBENCH_CACHE=f"{name}/cache") for passes in "114")
    passes = json.loads(Path(name, "seconds.json").read_text())

building, cores = cold.seconds - warm.seconds, len(os.sched_getaffinity(0))
print(f"an empty cache: {cold.seconds:.1f} s; a full one: {warm.seconds:.1f} s")
print(f"building takes {building:.1f} s, on {(cold.cpu_seconds - warm.cpu_seconds) / building:.2f} of {cores} cores")
print("passes in one run:", ", ".join(f"{seconds:.2f} s" for seconds in passes))
