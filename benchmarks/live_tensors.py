"""How a script's time grows with the tensors that it keeps: each launch of a loop leaves one more.

    python benchmarks/live_tensors.py [PATH_OF_ANOTHER_XBENCH]

The figures are the loop's CPU time. Real ttnn needs `make rig`.
"""

import sys
import tempfile
from pathlib import Path

from emulator_points import ROOT, verdict
from trivial import XBENCH, cost_of

SCRIPT = Path(__file__).with_name("scripts") / "live_tensors.py"
RIG = (str(ROOT / ".rig/bin/python"), "-m", "xbench")
FEW, MANY = 300, 3000
SLACK = 1.3


def seconds(program, ttnn, launch, count):
    with tempfile.TemporaryDirectory() as name:
        words = ["script", str(SCRIPT), "device=emu", f"run.ttnn={ttnn}", "timeout=3600", "--", launch, str(count)]
        cost_of([*program, *words], Path(name))
        return float(Path(name, "seconds.txt").read_text())


ways = [(sys.argv[1:] or XBENCH, "lookalike", "generic_op")]
if not sys.argv[1:] and Path(RIG[0]).exists():
    ways += [(RIG, "real", "generic_op"), (RIG, "real", "add")]
met = True
for way in ways:
    few, many = (seconds(*way, count) for count in (FEW, MANY))
    line = f"{way[1]} {way[2]}: {FEW} take {few:.2f} s, {MANY:,} take {many:.2f} s, {many / few:.1f}x"
    met &= verdict(f"{line} (target {MANY / FEW * SLACK:g})", many / few <= MANY / FEW * SLACK)
sys.exit(0 if met else 1)
