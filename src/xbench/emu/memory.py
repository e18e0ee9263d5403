"""One point's tensors in the emulator's DRAM and L1."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from xbench.emu import _core
from xbench.hardware.allocator import place
from xbench.hardware.arrays import POISON_WORD
from xbench.hardware.banks import spread
from xbench.hardware.device_info import DeviceInfo, Placement
from xbench.hardware.layout import from_banks, to_banks
from xbench.hardware.tensors import Core, TensorSpec, ceil_div


class EmulatedMemory:
    def __init__(self, machine: Any, info: DeviceInfo, specs: Sequence[TensorSpec]) -> None:
        self._machine = machine
        self._info = info
        self.specs: dict[str, TensorSpec] = {}
        self.placements: Mapping[str, Placement] = {}
        self.hold(specs, place(specs, info))

    def hold(self, specs: Iterable[TensorSpec], placements: Mapping[str, Placement]) -> None:
        """Makes these the tensors that kernels may touch. No byte changes, so one that comes back is as it was."""
        named = {spec.name: spec for spec in specs}
        if [*named.values()] == [*self.specs.values()] and placements == self.placements and named:
            return
        self.specs, self.placements = named, placements
        self._numbers = {name: number for number, name in enumerate(self.specs)}
        self._machine.set_tensors([self._extent(spec) for spec in self.specs.values()])

    def write(self, name: str, values: np.ndarray) -> None:
        self.write_image(name, to_banks(self.specs[name], self._info, values))

    def poison(self, name: str) -> None:
        """Marks all the tensor's bytes as ones that nothing wrote."""
        layout = spread(self.specs[name], self._info)
        self.write_image(name, np.full((len(layout.banks), layout.bank_bytes // 4), POISON_WORD, "<u4").view(np.uint8))

    def is_poison(self, name: str) -> bool:
        return bool((self.read_image(name).view("<u4") == POISON_WORD).all())

    def read(self, name: str) -> np.ndarray:
        return from_banks(self.specs[name], self._info, self.read_image(name))

    def read_image(self, name: str) -> np.ndarray:
        """Its bytes as they lie, with a row for each bank."""
        layout = spread(self.specs[name], self._info)
        image = np.empty((len(layout.banks), layout.bank_bytes), np.uint8)
        self._machine.read(self._numbers[name], image)
        return image

    def write_image(self, name: str, image: np.ndarray) -> None:
        self._machine.write(self._numbers[name], image)

    def _extent(self, spec: TensorSpec) -> Any:
        """Which bytes of which banks are the tensor's. The last round of interleaved pages may stop short."""
        banks, slots, stride = spread(spec, self._info)
        nodes = [bank.y * self._info.cols + bank.x if isinstance(bank, Core) else bank for bank in banks]
        pages = slots * len(banks) if spec.sharding else spec.pages
        sizes = [ceil_div(pages - position, len(banks)) * stride for position in range(len(banks))]
        placement = self.placements[spec.name]
        return _core.Tensor(spec.name, spec.memory == "dram", placement.address, placement.bank_bytes, nodes, sizes)
