"""A script's launch as a Bench. However often it is launched, the script finds in memory what one launch left."""

from abc import abstractmethod
from collections.abc import Iterable
from typing import Any

import numpy as np

from xbench.devices.base import Observations, Op
from xbench.emu.device import Emulator
from xbench.hardware.arrays import cropped
from xbench.hardware.program import Program
from xbench.measuring.bench import Bench
from xbench.scripts import modelled_profiler
from xbench.scripts.fingerprint import reachable
from xbench.scripts.reading import Call, Operand


class ScriptBench(Bench):
    """What it saves and loads is whatever its device copies fastest."""

    def __init__(self, call: Call) -> None:
        self.call = call
        self.steps = self.timed = {0: call.program}
        self._before: Any = None
        self._after: Any = None

    @abstractmethod
    def save(self) -> Any:
        """The buffers that the program can reach."""

    @abstractmethod
    def load(self, saved: Any) -> None: ...

    @abstractmethod
    def values(self, operand: Operand) -> np.ndarray: ...

    @abstractmethod
    def has_changed(self, operand: Operand) -> bool:
        """Since before the checked launch."""

    def rehearsals(self) -> Iterable[Bench] | None:
        return None

    def repeat(self) -> tuple[str, ...]:
        """Launches a program that has been measured before, and gives its notes."""
        return self.launch(self.call.program).notes

    def is_blank(self, operand: Operand) -> bool:
        """Whether it is known that nothing has written to it."""
        return False

    def restore(self) -> None:
        if self._before is None:
            self._before = self.save()
        else:
            self._after = self._after or self.save()
            self.load(self._before)

    def put_back(self) -> None:
        if self._after:
            self.load(self._after)

    def outputs(self) -> list[np.ndarray]:
        """The last operand is the output by ttnn's rule, even if its memory held the same values before."""
        last = self.call.operands[-1]
        distinct = {operand.place: operand for operand in self.call.operands}.values()
        wanted = [each for each in distinct if self.has_changed(each) or (each == last and not self.is_blank(last))]
        return [self.values(operand) for operand in wanted]


class EmulatedBench(ScriptBench):
    """Over an emulator's memory, in which the call's regions lie. With no operands it only rehearses."""

    device: Emulator

    def __init__(self, emulator: Emulator, call: Call, profiler: modelled_profiler.Profiler | None = None) -> None:
        super().__init__(call)
        self.device, self._profiler = emulator, profiler
        emulator.op_in_hand = call.op or ", ".join(kernel.name for kernel in call.program.kernels)
        self._names = {region.place: region.spec.name for region in call.regions}
        emulator.memory.hold([spec for spec, _ in call.regions], {spec.name: at for spec, at in call.regions})

    def repeat(self) -> tuple[str, ...]:
        return (
            super().repeat() if self._profiler and modelled_profiler.is_on() else self.device.repeat(self.call.program)
        )

    def launch(self, step: Program | Op) -> Observations:
        if not (self._profiler and modelled_profiler.is_on()):
            return self.device.launch(step)
        texts = (text for source in self.call.sources for text in source.texts)
        observed = self.device.launch(step, any(word in text for text in texts for word in modelled_profiler.ZONES))
        assert observed.variations
        cycles = observed.variations.cycles
        self._profiler.unread.append(modelled_profiler.profiled(self.device, self.call.program, cycles))
        return observed

    def save(self) -> dict[str, np.ndarray]:
        return {spec.name: self.device.memory.read_image(spec.name) for spec, _ in reachable(self.call)}

    def load(self, saved: dict[str, np.ndarray]) -> None:
        for name, image in saved.items():
            self.device.memory.write_image(name, image)

    def values(self, operand: Operand) -> np.ndarray:
        padded = self.device.memory.read(self._names[operand.place])
        # Of a tensor whose layout xbench does not know, these are the bytes of each bank.
        return cropped(padded, operand.shape) if operand.is_laid_out else padded

    def has_changed(self, operand: Operand) -> bool:
        name = self._names[operand.place]
        return not np.array_equal(self._before[name], self.device.memory.read_image(name))

    def is_blank(self, operand: Operand) -> bool:
        return self.device.memory.is_poison(self._names[operand.place])

    def compared(self) -> dict[str, np.ndarray]:
        return {f"the tensor '{self._names[each.place]}'": self.values(each) for each in self.call.operands}

    def changed_input(self) -> None:
        """The emulator restores memory before every launch that it times."""


class StockBench(EmulatedBench):
    """A launch within a stock op. Only the op knows which of its bytes are results."""

    def outputs(self) -> list[np.ndarray]:
        return []

    def compared(self) -> dict[str, np.ndarray]:
        return {}
