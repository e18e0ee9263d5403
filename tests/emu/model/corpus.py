"""Programs whose exact cycles define a version of the timing model.

`python -m tests.emu.model.corpus` records them again. It refuses to change the cycles of unchanged sources unless
MODEL_VERSION has changed too.
"""

import json
import sys
import tempfile
from pathlib import Path

import xbench
from xbench.hardware.arch import ARCHS

RECORD = Path(__file__).with_name("cycles.json")
WORKSPACE = Path(__file__).with_name("workspace")
MANY = "issuer_w=3 issuer_h=3 peer_w=3 peer_h=3"
COMMANDS = (
    "bcast2 sb=16384",
    "bcast2 sb=4096 mode=cr nsh=4 noc=1 cols=6 rows=4",
    "mcast count=1024",
    "bres height=16 width=32 max_cores=8",
    "segtail height=8 max_cores=4",
    "matmul m=128 k=128 n=128 max_cols=2 max_rows=2",
    "swiglu",
    "stream tiles=300 compute=clamped_square",
    "stream tiles=200 device.chip=n150",
    "noc op=write bytes=64",
    f"noc op=read bytes=4096 {MANY}",
    f"noc op=write noc=1 stateful=true bytes=512 {MANY}",
    "noc mechanism=multicast bytes=16384 peer_x=1 peer_y=1 device.chip=p100",
    f"noc mechanism=multicast_linked loopback=true {MANY}",
    "noc mechanism=multicast bytes=512 issuer_w=6 peer_w=6 peer_h=1",
    "noc op=read memory=dram_interleaved issuer_w=6 issuer_h=4",
    "noc op=write memory=dram_sharded noc=1 issuer_w=4 issuer_h=2 bytes=8192",
    "noc op=write bytes=64 runtime_size=true",
    "scalar",
    "bcast2 sb=4096 device.chip=n300",
    "bres height=16 width=32 max_cores=8 device.chip=n150",
    f"noc op=read noc=1 {MANY} device.chip=n150",
    "noc op=write memory=dram_interleaved issuer_w=8 issuer_h=2 bytes=64 device.chip=n150",
)


def measure(command, outputs):
    """The version that ran the command, and its entry of the record."""
    exp, *words = command.split()
    frame = xbench.run(exp, *words, "device=emu", workspace=WORKSPACE, outputs=outputs)
    (row,) = frame.itertuples()
    assert row.status == "ok", f"{command}: {row.message}"
    return row.device_version, {"sources": row.source_digest, "cycles": round(row.total_us * ARCHS[row.arch].clock_mhz)}


def recorded():
    return json.loads(RECORD.read_text())


def record():
    before = recorded()
    with tempfile.TemporaryDirectory() as outputs:
        runs = {command: measure(command, outputs) for command in COMMANDS}
    (version,) = {version for version, _ in runs.values()}
    programs = {command: entry for command, (_, entry) in runs.items()}
    moved = [
        f"{command}: {old['cycles']} -> {entry['cycles']} cycles"
        for command, entry in programs.items()
        if (old := before["programs"].get(command)) and old["sources"] == entry["sources"] and old != entry
    ]
    if moved and version == before["version"]:
        sys.exit("\n".join([*moved, f"These times moved, so {version} needs a successor in MODEL_VERSION."]))
    RECORD.write_text(json.dumps({"version": version, "programs": programs}, indent=1) + "\n")


if __name__ == "__main__":
    record()
