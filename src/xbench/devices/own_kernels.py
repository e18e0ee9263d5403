"""Kernels that xbench itself runs on a device."""

import hashlib
from pathlib import Path
from typing import Any

from xbench.hardware.program import READER, Compute, DataMovement, Kernel, Program
from xbench.hardware.tensors import Core

ORIGIN = (Core(0, 0),)


def own_kernel(source: Path, config: DataMovement | Compute, cores: tuple[Core, ...], **fields: Any) -> Kernel:
    """Of xbench's headers, it may include those that lie beside it."""
    files = [source, *sorted(source.parent.glob("*.h"))]
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
    return Kernel(source.stem, source, digest, config, cores, **fields)


def spinning(core: Core, cycles: int) -> Program:
    return Program((own_kernel(Path(__file__).with_name("spin.cpp"), READER, (core,), common_args=(cycles,)),))
