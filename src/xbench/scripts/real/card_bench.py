"""A script's launch on a card or a simulator, as a Bench."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import ttnn

from xbench.devices.base import Observations, Op, Timing, TimingRequest, untimed
from xbench.devices.ttnn.device import TtnnDevice
from xbench.devices.ttnn.failures import TTNN_ERRORS, point_failure
from xbench.emu.device import Emulator
from xbench.errors import Invalid
from xbench.hardware.arrays import as_bits
from xbench.hardware.program import Program
from xbench.measuring.bench import Bench
from xbench.scripts.bench import EmulatedBench, ScriptBench
from xbench.scripts.fingerprint import reachable
from xbench.scripts.reading import Call, Operand, Region
from xbench.scripts.real.buffers import cb_region, places_of
from xbench.scripts.real.tensors import logical_values


class Saved(NamedTuple):
    tensors: dict[tuple[str, int], ttnn.Tensor]  # on the host, by their places on the device
    others: list[tuple[Region, np.ndarray]]


class Given(NamedTuple):
    """What the script passed to generic_op."""

    tensors: Sequence[ttnn.Tensor]
    descriptor: ttnn.ProgramDescriptor
    launch: Callable[[], object]
    blank: Collection[int]  # the ids of the tensors that it allocated without values


class CardBench(ScriptBench):
    device: TtnnDevice

    def __init__(self, device: TtnnDevice, call: Call, given: Given, emulator: Callable[[], Emulator | None]) -> None:
        super().__init__(call)
        self.device, self._given, self._emulator = device, given, emulator
        self._tensors = {operand.place: tensor for operand, tensor in zip(call.operands, given.tensors, strict=True)}
        self.error: Exception | None = None  # ttnn's own, which is what the script must see

    def launch(self, step: Program | Op) -> Observations:
        try:
            self._given.launch()
        except TTNN_ERRORS as error:
            self.error = error
            raise point_failure(error, "launch the program", self.call.program.kernels) from None
        return Observations()

    def time(self, step: Program | Op, baseline: Program | Op | None, request: TimingRequest) -> Timing:
        try:
            return self.device.time_descriptor(self._given.tensors, self._given.descriptor, request)
        except Invalid as refusal:
            return untimed(str(refusal))

    def save(self) -> Saved:
        self._synchronize()
        others = [region for region in reachable(self.call) if region.place not in self._tensors]
        others += cb_region(self.call.program, self.device.info)
        tensors = {place: tensor.cpu() for place, tensor in self._tensors.items()}
        return Saved(tensors, [(region, self._read(region)) for region in others])

    def load(self, saved: Saved) -> None:
        for place, copy in saved.tensors.items():
            ttnn.copy_host_to_device_tensor(copy, self._tensors[place])
        self._synchronize()
        for region, image in self._changed_others(saved):
            self.device.raw.write(*places_of(region, self.device.info), image)

    def values(self, operand: Operand) -> np.ndarray:
        return logical_values(self._tensors[operand.place])

    def has_changed(self, operand: Operand) -> bool:
        now = self._after.tensors[operand.place] if self._after else self._tensors[operand.place]
        return not np.array_equal(
            as_bits(logical_values(self._before.tensors[operand.place])), as_bits(logical_values(now))
        )

    def compared(self) -> dict[str, np.ndarray]:
        """Only the emulator launches a program in other ways."""
        return {}

    def changed_input(self) -> str | None:
        self._after = self._after or self.save()
        for position, operand in enumerate(self.call.operands):
            if self.has_changed(operand) and not self._is_output(position):
                return f"its tensor {position}"
        changed = (region for region, _ in self._changed_others(self._before) if region in self.call.regions)
        return next((f"the buffer {region.spec.name}" for region in changed), None)

    def rehearsals(self) -> Iterator[Bench]:
        """The emulator gets a copy of the buffers that the program can reach."""
        emulator = self._emulator()
        assert emulator
        self._synchronize()
        bench = EmulatedBench(emulator, self.call._replace(operands=()))
        for region in reachable(self.call):
            emulator.memory.write(region.spec.name, self._read(region))
        yield bench

    def _is_output(self, position: int) -> bool:
        """One that held nothing which could steer the kernels: it was allocated blank, or is the last and uniform."""
        operands = self.call.operands
        place, is_last = operands[position].place, position == len(operands) - 1
        before = as_bits(logical_values(self._before.tensors[place]))
        is_blank = self._tensors[place].tensor_id in self._given.blank
        is_given_once = sum(each.place == place for each in operands) == 1
        return is_given_once and (is_blank or (is_last and bool((before == before.flat[0]).all())))

    def _changed_others(self, saved: Saved) -> list[tuple[Region, np.ndarray]]:
        """Of `saved`, those that the one launch changed. Every launch from that memory changes the same."""
        pairs = zip(saved.others, self._before.others, self._after.others, strict=True)
        return [own for own, (_, before), (_, after) in pairs if not np.array_equal(before, after)]

    def _read(self, region: Region) -> np.ndarray:
        return self.device.raw.read(*places_of(region, self.device.info), region.placement.bank_bytes)

    def _synchronize(self) -> None:
        ttnn.synchronize_device(self._given.tensors[0].device())
