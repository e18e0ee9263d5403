"""Stock ops at real sizes under the rig's ttnn: on the emulator with all its checks on, and on ttsim.

    XBENCH_TTSIM=/path/to/libttsim.so python benchmarks/stock_speed.py [OP ...]

Each figure is the wall time around a call and a synchronise, with the kernels built. The op is called several times on
new values. xbench checks and times the first call, simulates the second and makes a tape of it, and plays the rest.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from emulator_points import ROOT, verdict

sys.path.insert(0, str(ROOT))
from tests import rig

SCRIPT = Path(__file__).with_name("scripts") / "stock_ops.py"
OPS = ("matmul", "add", "max_pool2d")
TARGET = 10
DESCRIPTOR = "tt_metal/soc_descriptors/blackhole_140_arch.yaml"


def calls(op, count, on_ttsim=False):
    """The seconds of each, and a digest of its result."""
    with tempfile.TemporaryDirectory() as folder:
        if on_ttsim:
            command, env = [SCRIPT], with_ttsim(Path(folder))
        else:
            command, env = ["-m", "xbench", "script", SCRIPT, "device=emu", "run.ttnn=real", "--"], rig.environment()
        done = subprocess.run([rig.PYTHON, *command, op, str(count)], cwd=folder, env=env, capture_output=True)
        if done.returncode:
            sys.exit((done.stdout + done.stderr).decode())
        return zip(*json.loads(Path(folder, "calls.json").read_text()), strict=True)


def with_ttsim(folder):
    """As its README says, with no xbench in between, and on the emulator's grid."""
    (folder / "libttsim.so").symlink_to(rig.simulator())
    (folder / "soc_descriptor.yaml").symlink_to(next(rig.RIG.glob(f"lib/*/site-packages/ttnn/{DESCRIPTOR}")))
    return rig.environment(
        TT_METAL_SIMULATOR=str(folder / "libttsim.so"),
        TT_METAL_SLOW_DISPATCH_MODE="1",
        TT_METAL_CORE_GRID_OVERRIDE_TODEPRECATE="11,9",
        TT_METAL_INSPECTOR="0",
        TT_METAL_INSPECTOR_RPC="0",
        TT_LOGGER_LEVEL="error",
        OMPI_MCA_btl="self",
    )


def main():
    met = True
    for op in sys.argv[1:] or OPS:
        calls(op, 1)  # fills the kernel cache
        (first, second, *later), digests = calls(op, 4)
        ours = {"first": first, "second": second, "later": min(later)}
        if not rig.TTSIM:
            print(f"{op}:", ", ".join(f"{call} {seconds:.3f} s" for call, seconds in ours.items()))
            continue
        (_, *built), expected = calls(op, 3, on_ttsim=True)
        if digests[:3] != expected:
            sys.exit(f"{op}: the results differ from ttsim's, so the times mean nothing.")
        for call, seconds in ours.items():
            ratio = min(built) / seconds
            line = f"{op}, {call} call: ttsim {min(built):.2f} s, emu {seconds:.3f} s, {ratio:.1f}x (target {TARGET})"
            met &= verdict(line, ratio >= TARGET)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
