"""A point on one device: its namespace, its grid and all that it asks the device to hold, before any has an address."""

import importlib
import struct
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from xbench.errors import ExperimentError, Invalid, Skip
from xbench.experiment.definition import Definition
from xbench.experiment.formulas import is_formula
from xbench.experiment.planning.guards import guards_of
from xbench.experiment.planning.tensors import PlannedTensor, read_tensor
from xbench.experiment.schema import values
from xbench.experiment.schema.cores import Grid, noc_coordinates
from xbench.experiment.scope import Lazy, Scope
from xbench.hardware import peaks
from xbench.hardware.device_info import DeviceInfo
from xbench.hardware.tensors import Core, TensorSpec


def float_bits(value: float) -> int:
    return struct.unpack("<I", struct.pack("<f", value))[0]


@contextmanager
def in_the_baseline() -> Iterator[None]:
    try:
        yield
    except Invalid as error:
        raise Invalid(f"in the baseline, {error}") from None


class Plan:
    """Each part is worked out when it is first used. A dry run has no `snapshot`; a baseline has its `main` plan."""

    def __init__(
        self,
        definition: Definition,
        parameters: Mapping[str, Any],
        device: DeviceInfo,
        seed: int,
        host: Callable[[], Any],
        snapshot: Path | None = None,
        main: "Plan | None" = None,
    ) -> None:
        self.definition = definition
        self.sections = definition.sections
        self.parameters = parameters
        self.device = device
        self.snapshot = snapshot
        self.load_host = host
        self._seed, self._main = seed, main
        self.clock_offsets: Callable[[Sequence[Core]], Any] | None = None  # the device's, once it holds the tensors
        self._specs: dict[str, TensorSpec] = {}
        self._planning: list[str] = []
        coord = partial(noc_coordinates, device)
        provided = {
            "np": Lazy(lambda: importlib.import_module("numpy")),
            "bits": float_bits,
            "coord": coord,
            "rect": lambda x0, y0, x1, y1: coord(x0, y0) + coord(x1, y1),
            "device": _device_facts(device, self._offsets_of),
            "grid": Lazy(lambda: self.grid.size),
            "cores": Lazy(lambda: self.grid.members),
            "repeat": 0,
            **({"host": Lazy(host)} if self.sections.host else {}),
        }
        bindings = {name: value for name, value in provided.items() if name not in definition.kinds}
        bindings |= {name: value for name, value in parameters.items() if name not in definition.derived}
        bindings |= {name: PlannedTensor(name, self.tensor) for name in self.sections.tensors}
        self.scope = Scope(definition, bindings, (seed,))

    def check_requirements(self) -> None:
        for reason, formula in self.sections.require.items():
            if not self.scope.read(formula, f"require.{reason}", values.truth):
                raise Skip(reason)

    @cached_property
    def baseline(self) -> "Plan | None":
        if not self.sections.baseline or self._main:
            return None
        # `n: =n // 2` means the point's own n.
        own = {
            name: self.scope.evaluate(self.sections.baseline[name], f"baseline.{name}")
            for name in self.definition.relative_to_the_point
        }
        parameters = {**self.parameters, **own}
        return Plan(self.definition.baseline, parameters, self.device, self._seed, self.load_host, self.snapshot, self)

    @cached_property
    def grid(self) -> Grid:
        with self._once("grid", "the formula refers to itself."):
            return self.scope.read(self.sections.grid, "grid", partial(Grid.on, self.device))

    @cached_property
    def tensors(self) -> dict[str, TensorSpec]:
        return {name: self.tensor(name) for name in self.present(self.sections.tensors, "tensors")}

    @cached_property
    def guards(self) -> dict[str, tuple[TensorSpec, TensorSpec]]:
        words = {
            name: self.scope.read(self.sections.tensors[name].guard, f"tensors.{name}.guard", values.integer)
            for name in self.tensors
        }
        return {name: guards_of(self.tensors[name], count, self.device) for name, count in words.items() if count > 0}

    def specs(self, with_baseline: bool) -> list[TensorSpec]:
        """What to allocate, in order."""
        specs: list[TensorSpec] = []
        for name, spec in self.tensors.items():
            specs += [self.guards[name][0], spec, self.guards[name][1]] if name in self.guards else [spec]
        if with_baseline and (baseline := self.baseline):
            with in_the_baseline():
                names = {name: baseline.device_name(name) for name in baseline.tensors}
            specs += [replace(baseline.tensors[name], name=own) for name, own in names.items() if own != name]
        return specs

    def device_name(self, name: str) -> str:
        """A baseline shares each tensor that is the same in both, since L1 may not hold two."""
        return f"{name}.baseline" if self._main and self.tensor(name) != self._main.tensors.get(name) else name

    def present(self, entries: Mapping[str, Any], section: str) -> dict[str, Any]:
        """The entries whose `when` holds."""
        return {
            name: entry
            for name, entry in entries.items()
            if entry.when is True or self.scope.read(entry.when, f"{section}.{name}.when", values.truth)
        }

    def cores(self, value: Any, where: str) -> tuple[Core, ...]:
        if value is None:
            return self.grid.cores
        if is_formula(value) and "core" in self.definition.reached_by(value) and "core" not in self.definition.kinds:
            return tuple(
                core for core in self.grid.cores if self.on_core(self.scope, core).read(value, where, values.truth)
            )
        return self.scope.read(value, where, self.grid.select)

    def on_core(self, scope: Scope, core: Core) -> Scope:
        member = self.grid.by_core[core]
        return scope.within({"core": member}, salt=member.index)

    def tensor(self, name: str) -> TensorSpec:
        if name not in self._specs:
            with self._once(f"tensors.{name}", "its formulas refer to the tensor itself."):
                try:
                    self._specs[name] = read_tensor(name, self.scope, self.cores, self.device)
                except Invalid:
                    if not self._main or name not in self._main.tensors:
                        raise
                    # A baseline that sets a size to 0 cannot have tensors of that size, and has no use for them.
                    self._specs[name] = self._main.tensors[name]
        return self._specs[name]

    def _offsets_of(self, cores: Iterable[Any]) -> Any:
        import numpy as np

        listed = [Core(*core[:2]) if isinstance(core, list | tuple) else Core(core.x, core.y) for core in cores]
        measure = (self._main or self).clock_offsets
        return measure(listed) if measure else np.zeros(len(listed), np.int64)

    @contextmanager
    def _once(self, where: str, if_reentered: str) -> Iterator[None]:
        if where in self._planning:
            raise ExperimentError(where, if_reentered)
        self._planning.append(where)
        try:
            yield
        finally:
            self._planning.pop()


def _device_facts(device: DeviceInfo, clock_offsets: Callable[[Iterable[Any]], Any]) -> SimpleNamespace:
    arch = device.arch
    return SimpleNamespace(
        cols=device.cols,
        rows=device.rows,
        arch=arch.name,
        clock_mhz=device.clock_mhz,
        clock_offsets=clock_offsets,
        dram_banks=device.dram_banks,
        peak_dram_gbps=peaks.dram_gbps(device),
        peak_tflops=peaks.tflops(device.cols * device.rows, device.clock_mhz),
        dram_alignment=arch.dram_alignment,
        l1_alignment=arch.l1_alignment,
        packet_bytes=arch.packet_bytes,
        max_cbs=arch.max_cbs,
        l1_free_bytes=device.l1_bytes - device.l1_small_bytes - device.cb_base,
    )
