"""The files of tt-metal that kernels include. No snapshot holds them, but they are part of what was built."""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path

from xbench.config.point import Point
from xbench.emu.toolchain import tt_metal
from xbench.runner.precheck import described


def header_digests(point: Point, snapshot: Path, files: Iterable[str]) -> dict[str, bytes]:
    """For each of the snapshot's `files` that includes any, under a name that a message can use."""
    tree = tt_metal.find(point.device.tt_metal)
    if tree is None:
        return {}
    arch = described(point).arch
    digests = {name: tree.digest([snapshot / name], arch.name) for name in files if not name.startswith("experiments/")}
    return {f"tt-metal's {arch.label} headers that {name} includes": d.encode() for name, d in digests.items() if d}


def joint_digest(digests: Mapping[str, bytes]) -> str:
    return hashlib.sha256(b"".join(sorted(set(digests.values())))).hexdigest()[:16] if digests else ""
