"""One launch of bcast2 on the emulator and, through real ttnn, on a simulator. Needs `make rig`.

The simulator is ttsim at 12x10 when XBENCH_TTSIM names its library, and otherwise wolfpine on a small grid. Each side
gives its quickest launch of kernels that are already built. The simulator's is wall time around ttnn.generic_op and a
synchronise; the emulator's is CPU time, with all its checks on.
"""

import sys
import tempfile
from pathlib import Path

from emulator_points import ROOT, Prepared, emulator, verdict

sys.path.insert(0, str(ROOT))
from tests import rig
from tests.devices.ttnn.beside_ttnn import time_as_on_a_card
from xbench.devices.base import TimingRequest

# The kernel's self-check, and how many times as fast as the simulator the emulator must be.
TARGETS = {"checked": ("with", 50), "timed": ("without", 3)}
ON_TTSIM = ("cols=12", "rows=10", "sb=49152")
ON_WOLFPINE = ("cols=3", "rows=2", "sb=1024", "defs=[BC_LOOPBACK]")


def self_check_passed(point):
    report = point.memory.read("report")
    return not report[:, 0].any() and (report[:, 1] >> 16 == 0xC0DE).all()


def main():
    if not rig.PYTHON.exists():
        sys.exit("This needs real ttnn: run `make rig`.")
    name, words = ("ttsim", ON_TTSIM) if rig.TTSIM else ("wolfpine", ON_WOLFPINE)
    print(f"bcast2 {' '.join(words)}")
    met = True
    with tempfile.TemporaryDirectory() as folder, rig.open_device(folder) as simulator:
        theirs, ours = (Prepared(device, Path(folder), "+exp=bcast2", *words) for device in (simulator, emulator()))
        for build, (label, target) in TARGETS.items():
            by_host = TimingRequest(1 if build == "checked" else 5, 0, False, Path(folder), beside_op=True)
            simulated = min(simulator.call(time_as_on_a_card, getattr(theirs, build), None, by_host).samples_us) / 1e6
            if build == "checked":
                ours.device.launch(ours.checked)
                if not (self_check_passed(theirs) and self_check_passed(ours)):
                    sys.exit("The kernel's self-check failed, so its times mean nothing.")
            emulated = ours.emulated_seconds(getattr(ours, build))
            line = (
                f"{label} the self-check: {name} {simulated:.4f} s, emu {emulated:.4f} s, {simulated / emulated:.1f}x"
            )
            met &= verdict(f"{line} (target {target})", simulated / emulated >= target)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
