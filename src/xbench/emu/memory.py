"""One point's tensors in the emulator's DRAM and L1."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from xbench.emu import _core
from xbench.hardware.allocator import place
from xbench.hardware.banks import spread
from xbench.hardware.device_info import DeviceInfo, Placement
from xbench.hardware.layout import from_banks, to_banks
from xbench.hardware.tensors import Core, TensorSpec, ceil_div


class EmulatedMemory:
    def __init__(self, machine: Any, info: DeviceInfo, specs: Sequence[TensorSpec]) -> None:
        self.placements: Mapping[str, Placement] = place(specs, info)
        self.specs = {spec.name: spec for spec in specs}
        self.writes = 0
        self._machine = machine
        self._info = info
        self._numbers = {spec.name: number for number, spec in enumerate(specs)}
        machine.set_tensors([self._extent(spec) for spec in specs])

    def write(self, name: str, values: np.ndarray) -> None:
        self.writes += 1
        self._machine.write(self._numbers[name], to_banks(self.specs[name], self._info, values))

    def read(self, name: str) -> np.ndarray:
        spec = self.specs[name]
        banks, slots, stride = spread(spec, self._info)
        image = np.empty((len(banks), slots * stride), np.uint8)
        self._machine.read(self._numbers[name], image)
        return from_banks(spec, self._info, image)

    def _extent(self, spec: TensorSpec) -> Any:
        """Which bytes of which banks are the tensor's. The last round of interleaved pages may stop short."""
        banks, slots, stride = spread(spec, self._info)
        nodes = [bank.y * self._info.cols + bank.x if isinstance(bank, Core) else bank for bank in banks]
        pages = slots * len(banks) if spec.sharding else spec.pages
        sizes = [ceil_div(pages - position, len(banks)) * stride for position in range(len(banks))]
        placement = self.placements[spec.name]
        return _core.Tensor(spec.name, spec.memory == "dram", placement.address, placement.bank_bytes, nodes, sizes)
