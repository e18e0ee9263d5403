"""Proof that a device works. A reset can exit 0 after failing, so only a kernel's result counts."""

from pathlib import Path

import numpy as np

from xbench.devices.base import Device
from xbench.devices.own_kernels import ORIGIN, own_kernel
from xbench.errors import Mismatch
from xbench.hardware.arrays import poison
from xbench.hardware.program import READER, CircularBuffer, Program
from xbench.hardware.tensors import TensorSpec

SOURCE = Path(__file__).with_name("probe.cpp")
WORDS = 16


def probe(device: Device) -> None:
    src, dst = (TensorSpec(name, (1, WORDS), "uint32") for name in ("src", "dst"))
    memory = device.allocate([src, dst])
    sent = np.random.default_rng().integers(0, 2**32, src.shape, np.uint32)
    memory.write("src", sent)
    memory.write("dst", poison(dst))
    kernel = own_kernel(
        SOURCE,
        READER,
        ORIGIN,
        compile_args=(src.page_bytes, *memory.placements["src"].accessor),
        common_args=(memory.placements["src"].address, memory.placements["dst"].address),
    )
    device.launch(Program((kernel,), (CircularBuffer("page", 0, 1, src.page_bytes, "uint32", ORIGIN),)))
    if not np.array_equal(memory.read("dst"), sent):
        raise Mismatch("a kernel that copies one page gave wrong data")
