"""A point's plan: what it needs of the device. Bound to its tensors' addresses, it gives a Program."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from xbench.errors import ExperimentError, Invalid, suggest
from xbench.experiment import schema, values
from xbench.experiment.formulas.scope import Scope
from xbench.experiment.planning.kernel_config import kernel_config
from xbench.experiment.planning.point import Point
from xbench.experiment.sources import KERNELS, kernel_digest, quoted_names, snapshot_name
from xbench.hardware.device_info import Placement
from xbench.hardware.program import MAX_SEMAPHORES, CircularBuffer, Kernel, Program, Semaphore
from xbench.hardware.tensors import tile_bytes


class Plan:
    def __init__(self, point: Point, snapshot: Path | None, tensor_names: Mapping[str, str] | None = None) -> None:
        """A dry run has no snapshot. `tensor_names` gives the device's name for a tensor, where it differs."""
        self.point = point
        self._snapshot = snapshot
        self._tensor_names = tensor_names or {}
        self.grid = point.grid
        self.tensors = point.tensors
        self.cbs = tuple(self._cb(name, cb) for name, cb in point.present(point.sections.cbs, "cbs").items())
        self.semaphores = self._semaphores()
        self.kernels: dict[str, schema.Kernel] = point.present(point.sections.kernels, "kernels")

    def bind(self, launch: Scope, checking: bool) -> Program:
        """`launch` is a scope in which tensors have addresses."""
        kernels = tuple(self._kernel(name, kernel, launch, checking) for name, kernel in self.kernels.items())
        return Program(kernels, self.cbs, self.semaphores)

    def rebuilt(self, program: Program, launch: Scope, checking: bool) -> Program:
        """The same program with `checking` changed, which only defines can see."""
        kernels = []
        for kernel in program.kernels:
            defines = self._defines(kernel.name, launch, checking)
            kernels.append(kernel if defines == kernel.defines else self._with_defines(kernel, defines))
        return program if tuple(kernels) == program.kernels else replace(program, kernels=tuple(kernels))

    def check_fits(self, program: Program, placements: Mapping[str, Placement], l1_floor: int) -> None:
        """`l1_floor` is the lowest L1 address that tensors take."""
        device = self.point.device
        for name, span in program.cb_spans(device.cb_base, device.arch.dram_alignment).items():
            if span.stop > l1_floor:
                raise Invalid(
                    f"L1 overflow: with CB '{name}', CBs take {span.stop - device.cb_base:,} bytes of a core, "
                    f"which has {l1_floor - device.cb_base:,} free"
                )
        for cb in program.cbs:
            if cb.tensor and cb.total_bytes > placements[cb.tensor].bank_bytes:
                raise Invalid(
                    f"CB '{cb.name}' takes {cb.total_bytes:,} bytes, but a shard of tensor '{cb.tensor}' "
                    f"has {placements[cb.tensor].bank_bytes:,}"
                )

    def _cb(self, name: str, cb: schema.CircularBuffer) -> CircularBuffer:
        point, where = self.point, f"cbs.{name}"
        read = point.scope.read
        cores = point.cores(cb.cores, f"{where}.cores")
        dtype = None if cb.dtype is None else read(cb.dtype, f"{where}.dtype", values.dtype)
        page_bytes = None if cb.page_bytes is None else read(cb.page_bytes, f"{where}.page_bytes", values.integer)
        backing = None if cb.tensor is None else read(cb.tensor, f"{where}.tensor", values.text)
        if backing:
            if backing not in self.tensors:
                raise ExperimentError(
                    f"{where}.tensor", f"there is no tensor '{backing}'.{suggest(backing, self.tensors)}"
                )
            spec = self.tensors[backing]
            if not spec.sharding:
                raise ExperimentError(f"{where}.tensor", f"'{backing}' needs a `shard` to back a CB.")
            cores = spec.sharding.cores if cb.cores is None else cores
            if strays := set(cores) - set(spec.sharding.cores):
                raise Invalid(f"CB '{name}' is on core {min(strays)}, where tensor '{backing}' has no shard")
            dtype = dtype or spec.dtype
            page_bytes = spec.page_bytes if page_bytes is None else page_bytes
            backing = self._tensor_names.get(backing, backing)
        if dtype is None:
            raise ExperimentError(f"{where}.dtype", "is missing.")
        index = read(cb.index, f"{where}.index", values.integer)
        pages = read(cb.pages, f"{where}.pages", values.integer)
        return CircularBuffer(
            name, index, pages, tile_bytes(dtype) if page_bytes is None else page_bytes, dtype, cores, backing
        )

    def _semaphores(self) -> tuple[Semaphore, ...]:
        point, given = self.point, self.point.sections.semaphores
        if not isinstance(given, list):
            given = values.plain(point.scope.evaluate(given, "semaphores"))
            if isinstance(given, list):
                given = [schema.Semaphore(initial=point.scope.read(item, "semaphores", values.word)) for item in given]
        count = len(given) if isinstance(given, list) else point.scope.read(given, "semaphores", values.integer)
        if not 0 <= count <= MAX_SEMAPHORES:
            raise Invalid(f"the program has {count} semaphores; a core has room for {MAX_SEMAPHORES}")
        if not isinstance(given, list):
            return tuple(Semaphore(number, 0, self.grid.cores) for number in range(count))
        return tuple(
            Semaphore(
                number,
                point.scope.read(entry.initial, f"semaphores[{number}].initial", values.word),
                point.cores(entry.cores, f"semaphores[{number}].cores"),
            )
            for number, entry in enumerate(given)
        )

    def _kernel(self, name: str, kernel: schema.Kernel, launch: Scope, checking: bool) -> Kernel:
        point, where = self.point, f"kernels.{name}"
        source, include_paths = kernel_paths(point.scope, name, kernel)
        cores = point.cores(kernel.cores, f"{where}.cores")
        defines = self._defines(name, launch, checking)
        snapshot = self._snapshot or Path()
        args_key = f"{where}.runtime_args"
        return Kernel(
            name=name,
            source=snapshot / snapshot_name(source),
            digest=self._digest(name, defines),
            config=point.scope.read(kernel.config, f"{where}.config", kernel_config),
            cores=cores,
            defines=defines,
            compile_args=launch.read(kernel.compile_args, f"{where}.compile_args", values.words),
            named_args=launch.read(kernel.named_args, f"{where}.named_args", values.named_words),
            common_args=launch.read(kernel.common_args, f"{where}.common_args", values.words),
            runtime_args={
                core: point.on_core(launch, core).read(kernel.runtime_args, args_key, values.words)
                for core in (cores if kernel.runtime_args != [] else ())
            },
            include_paths=(*(snapshot / snapshot_name(path) for path in include_paths), snapshot / KERNELS),
            root=snapshot / KERNELS,
        )

    def _with_defines(self, kernel: Kernel, defines: dict[str, str]) -> Kernel:
        return replace(kernel, defines=defines, digest=self._digest(kernel.name, defines))

    def _digest(self, name: str, defines: Mapping[str, str]) -> str:
        if self._snapshot is None:
            return ""
        source, include_paths = kernel_paths(self.point.scope, name, self.kernels[name])
        return kernel_digest(self._snapshot, source, include_paths, quoted_names(defines))

    def _defines(self, name: str, launch: Scope, checking: bool) -> dict[str, str]:
        kernel, where = self.kernels[name], f"kernels.{name}"
        scope = launch.within({"checking": checking})
        defines: dict[str, Any] = scope.read(kernel.defines, f"{where}.defines", values.defines)
        defines |= dict.fromkeys(scope.read(kernel.flags, f"{where}.flags", values.flags), "1")
        return {key: value for key, value in defines.items() if value is not None}


def kernel_paths(scope: Scope, name: str, kernel: schema.Kernel) -> tuple[str, tuple[str, ...]]:
    return (
        scope.read(kernel.source, f"kernels.{name}.source", values.text),
        scope.read(kernel.include_paths, f"kernels.{name}.include_paths", values.texts),
    )
