"""One point of an experiment on one device: its namespace, its grid and its tensors, before any has an address."""

import importlib
import struct
from collections.abc import Callable, Mapping
from copy import copy
from functools import cached_property, partial
from types import SimpleNamespace
from typing import Any

from xbench.errors import ExperimentError, Invalid, Skip
from xbench.experiment import schema, values
from xbench.experiment.definition import Definition
from xbench.experiment.formulas.parsing import is_formula
from xbench.experiment.formulas.scope import Lazy, Scope
from xbench.experiment.planning.cores import Grid, noc_coordinates
from xbench.hardware.device_info import DeviceInfo
from xbench.hardware.tensors import Core, Sharding, TensorSpec


def float_bits(value: float) -> int:
    return struct.unpack("<I", struct.pack("<f", value))[0]


class PlannedTensor:
    """What formulas know of a tensor before it is allocated."""

    def __init__(self, point: "Point", name: str) -> None:
        self._point = point
        self._name = name

    @property
    def shape(self) -> tuple[int, ...]:
        return self._point.tensor(self._name).shape

    @property
    def pages(self) -> int:
        return self._point.tensor(self._name).pages

    @property
    def page_bytes(self) -> int:
        return self._point.tensor(self._name).page_bytes

    def __getattr__(self, attribute: str) -> Any:
        if attribute in ("address", "accessor", "initial", "data"):
            raise AttributeError(f"{self._name}.{attribute} is not known yet when sizes and cores are planned")
        raise AttributeError(
            f"a tensor has shape, pages, page_bytes, address, accessor, initial and data, not {attribute}"
        )


class Point:
    def __init__(
        self,
        definition: Definition,
        parameters: Mapping[str, Any],
        device: DeviceInfo,
        seed: int,
        host: Callable[[], Any],
    ) -> None:
        self.definition = definition
        self.sections = definition.sections
        self.parameters = parameters
        self.device = device
        self._seed = seed
        self._host = host
        self._specs: dict[str, TensorSpec] = {}
        self._planning: list[str] = []

        coord = partial(noc_coordinates, device)
        provided = {
            "np": Lazy(lambda: importlib.import_module("numpy")),
            "bits": float_bits,
            "coord": coord,
            "rect": lambda x0, y0, x1, y1: coord(x0, y0) + coord(x1, y1),
            "device": SimpleNamespace(
                cols=device.cols,
                rows=device.rows,
                arch=device.arch.name,
                clock_mhz=device.clock_mhz,
                dram_banks=device.dram_banks,
                dram_alignment=device.arch.dram_alignment,
                l1_alignment=device.arch.l1_alignment,
                packet_bytes=device.arch.packet_bytes,
                max_cbs=device.arch.max_cbs,
                l1_free_bytes=device.l1_bytes - device.l1_small_bytes - device.cb_base,
            ),
            "grid": Lazy(lambda: self.grid.size),
            "cores": Lazy(lambda: self.grid.members),
            "repeat": 0,
            **({"host": Lazy(host)} if self.sections.host else {}),
        }
        bindings = {name: value for name, value in provided.items() if name not in definition.kinds}
        bindings |= {name: value for name, value in parameters.items() if name not in definition.derived}
        bindings |= {name: PlannedTensor(self, name) for name in self.sections.tensors}
        self.scope = Scope(definition, bindings, (seed,))

    def check_requirements(self) -> None:
        for reason, formula in self.sections.require.items():
            if not self.scope.read(formula, f"require.{reason}", values.truth):
                raise Skip(reason)

    def baseline(self) -> "Point | None":
        if not self.sections.baseline:
            return None
        definition = copy(self.definition)
        definition.derived, definition.reach = dict(definition.derived), dict(definition.reach)
        for name, value in self.sections.baseline.items():
            where = f"baseline.{name}"
            # `n: =n // 2` means the point's own n.
            if name in self.definition.reached_by(value):
                value = self.scope.evaluate(value, where)
            definition.derived[name] = (where, value)
            added = self.definition.reached_by(value)
            for other, reach in definition.reach.items():
                definition.reach[other] = reach | added if name in reach else reach
            definition.reach[name] = added
        return Point(definition, self.parameters, self.device, self._seed, self._host)

    def borrow_empty_tensors(self, other: "Point") -> None:
        """A baseline that sets a size to 0 cannot have tensors of that size, and has no use for them."""
        for name in other.tensors:
            try:
                self.tensor(name)
            except Invalid:
                self._specs[name] = other.tensors[name]

    @cached_property
    def grid(self) -> Grid:
        if "grid" not in self.definition.kinds and "grid" in self._planning:
            raise ExperimentError("grid", "the formula refers to itself.")
        self._planning.append("grid")
        try:
            return self.scope.read(self.sections.grid, "grid", partial(Grid.on, self.device))
        finally:
            self._planning.pop()

    @cached_property
    def tensors(self) -> dict[str, TensorSpec]:
        return {name: self.tensor(name) for name in self.present(self.sections.tensors, "tensors")}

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
            where = f"tensors.{name}"
            if where in self._planning:
                raise ExperimentError(where, "its formulas refer to the tensor itself.")
            self._planning.append(where)
            try:
                self._specs[name] = self._plan_tensor(name, self.sections.tensors[name], where)
            finally:
                self._planning.pop()
        return self._specs[name]

    def _plan_tensor(self, name: str, tensor: schema.Tensor, where: str) -> TensorSpec:
        read = self.scope.read
        memory = read(tensor.memory or ("l1" if tensor.shard else "dram"), f"{where}.memory", values.memory)
        sharding = None
        if shard := tensor.shard:
            sharding = Sharding(
                read(shard.strategy, f"{where}.shard.strategy", values.strategy),
                read(shard.shape, f"{where}.shard.shape", values.pair),
                self.cores(shard.cores, f"{where}.shard.cores"),
                read(shard.orientation, f"{where}.shard.orientation", values.orientation),
            )
        return TensorSpec(
            name,
            read(tensor.shape, f"{where}.shape", values.integers),
            read(tensor.dtype, f"{where}.dtype", values.dtype),
            read(tensor.layout, f"{where}.layout", values.layout),
            memory,
            sharding,
        )
