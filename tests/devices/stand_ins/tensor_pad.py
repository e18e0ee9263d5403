"""Stamps on any Device, with a tensor as the pad. That is how the emulator runs them."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from xbench.devices.base import Device, Memory
from xbench.devices.stamps.pad import PAD_WORDS, stamped_source
from xbench.devices.stamps.reading import Stamped
from xbench.hardware.device_info import DeviceInfo
from xbench.hardware.program import Kernel, Program
from xbench.hardware.tensors import Core, Sharding, TensorSpec

NAME = "(stamps)"


def pad_tensor(info: DeviceInfo) -> TensorSpec:
    """To allocate with the program's tensors."""
    cores = tuple(Core(x, y) for y in range(info.rows) for x in range(info.cols))
    sharding = Sharding("height", (1, PAD_WORDS), cores)
    return TensorSpec(NAME, (len(cores), PAD_WORDS), "uint32", memory="l1", sharding=sharding)


class TensorPad:
    def __init__(self, memory: Memory, info: DeviceInfo) -> None:
        self._memory, self._info = memory, info
        self.address = memory.placements[NAME].address

    def write(self, cores: Sequence[Core], words: np.ndarray) -> None:
        pads = np.zeros(pad_tensor(self._info).shape, np.uint32)
        pads[self._rows(cores)] = words
        self._memory.write(NAME, pads)

    def read(self, cores: Sequence[Core]) -> np.ndarray:
        return self._memory.read(NAME)[self._rows(cores)]

    def _rows(self, cores: Sequence[Core]) -> list[int]:
        return [core.y * self._info.cols + core.x for core in cores]


def stamp(program: Program, device: Device, pad: TensorPad, folder: Path) -> Stamped:
    """The stamped sources are written to `folder`."""

    def stamped(kernel: Kernel) -> Kernel:
        text = stamped_source(f'#include "{kernel.source.absolute()}"', pad.address)
        digest = hashlib.sha256((kernel.digest + text).encode()).hexdigest()
        (source := folder / f"{kernel.source.stem}-{digest[:16]}.cpp").write_text(text)
        return replace(kernel, source=source, digest=digest)

    whole = replace(program, kernels=tuple(map(stamped, program.kernels)))
    names = {(core, each.config.processor): each.source.name for each in program.kernels for core in each.cores}
    return Stamped(partial(device.launch, whole), names)
