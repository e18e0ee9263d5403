"""Real ttnn with generic_op wrapped, for a script on a card or a simulator."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import ttnn

from xbench import backends
from xbench.devices.base import Observations, Timing, TimingRequest
from xbench.devices.ttnn import backend
from xbench.devices.ttnn.device import TtnnDevice
from xbench.devices.ttnn.failures import TTNN_ERRORS, point_failure
from xbench.errors import Invalid, PointFailure
from xbench.hardware.device_info import DeviceInfo
from xbench.scripts.buffers import live_regions, read_raw, write_raw
from xbench.scripts.files import KernelFiles
from xbench.scripts.identity import reachable
from xbench.scripts.messages import Order
from xbench.scripts.reading import Parts, Region, only_program, read_descriptor
from xbench.scripts.recorder import Recorder
from xbench.scripts.reruns import Reruns

IN_A_TRACE = "It was first launched into a trace, where it cannot be timed. Launch it once before the capture."


@dataclass
class RealLaunch:
    order: Order
    device: TtnnDevice
    tensors: Sequence[Any]
    descriptor: Any
    parts: Parts
    regions: Sequence[Region]
    call: Callable[[], object]
    error: Exception | None = None  # ttnn's own, which is what the script must see

    @property
    def info(self) -> DeviceInfo:
        return self.device.info

    @property
    def _is_captured(self) -> bool:
        return bool(ttnn.is_trace_capture_active(self.tensors[0].device()))

    def contents(self) -> list[np.ndarray]:
        return [] if self._is_captured else [_values(tensor.cpu()) for tensor in self.tensors]

    def rehearse(self) -> None:
        if self._is_captured:
            return
        ttnn.synchronize_device(self.tensors[0].device())
        emulator: Any = backends.rehearsal_device(self.order.settings, self.info)
        emulator.memory.hold([spec for spec, _ in self.regions], {spec.name: at for spec, at in self.regions})
        memory, reached = emulator.memory, reachable(self.parts, self.regions)
        for region in reached:
            memory.write(region.spec.name, read_raw(region, self.info))
        names = [spec.name for spec, _ in reached]
        reruns = Reruns(memory, names, lambda: {name: memory.read(name) for name in names})
        reruns.examine(emulator.launch(self.parts.program()).variations, self.order.shake_seeds)

    def measure(self, request: TimingRequest, shake_seeds: Sequence[int]) -> tuple[Timing | None, None]:
        self.run()
        return self._time(request) if self.order.time else None, None

    def run(self) -> None:
        try:
            self.call()
        except TTNN_ERRORS as error:
            self.error = error
            raise point_failure(error, "launch the program", self.parts.kernels) from None

    def _time(self, request: TimingRequest) -> Timing:
        if self._is_captured:
            return Timing("host", (), observations=Observations(notes=(IN_A_TRACE,)))
        ttnn.synchronize_device(self.tensors[0].device())
        with self._keeping_memory():
            try:
                return self.device.time_descriptor(self.tensors, self.descriptor, request)
            except Invalid as refusal:
                return Timing("host", (), observations=Observations(notes=(f"It has no time: {refusal}",)))

    @contextmanager
    def _keeping_memory(self) -> Iterator[None]:
        """Timing launches the program many times more. The script must find what the one launch left."""
        given = {
            (tensor.memory_config().buffer_type.name == "DRAM", tensor.buffer_address()) for tensor in self.tensors
        }
        others = [
            r
            for r in reachable(self.parts, self.regions)
            if (r.spec.memory == "dram", r.placement.address) not in given
        ]
        copies, images = [tensor.cpu() for tensor in self.tensors], [read_raw(r, self.info) for r in others]
        yield
        for tensor, copy in zip(self.tensors, copies, strict=True):
            ttnn.copy_host_to_device_tensor(copy, tensor)
        ttnn.synchronize_device(self.tensors[0].device())
        for region, image in zip(others, images, strict=True):
            write_raw(region, self.info, image)


def wrap(order: Order, recorder: Recorder, files: KernelFiles) -> None:
    original = ttnn.generic_op
    adopted: dict[int, TtnnDevice] = {}

    def generic_op(io_tensors: Sequence[Any], program_descriptor: Any = None, **mesh: Any) -> Any:
        given = program_descriptor or mesh.get("mesh_program_descriptor")
        results: list[Any] = []

        def call() -> None:
            results.append(original(io_tensors, given))

        if not _is_launchable(io_tensors, given):
            return original(io_tensors, given)  # ttnn says what is wrong
        opened = io_tensors[0].device()
        if opened.id() not in adopted:
            adopted.clear()
            adopted[opened.id()] = backend.adopt(opened, order.settings, order.request.profile)
        device = adopted[opened.id()]
        regions = live_regions(opened, device.info)
        try:
            with recorder.watching():
                descriptor = only_program(given)
                parts = read_descriptor(descriptor, regions, files)
        except PointFailure:
            return original(io_tensors, given)
        launch = RealLaunch(order, device, io_tensors, descriptor, parts, regions, call)
        try:
            with recorder.watching():
                recorder.launch(launch)
        except PointFailure as failure:
            raise (launch.error or RuntimeError(str(failure))) from None
        return results.pop()

    ttnn.generic_op = generic_op


def _is_launchable(tensors: Any, descriptor: Any) -> bool:
    return (
        isinstance(descriptor, ttnn.ProgramDescriptor | ttnn.MeshProgramDescriptor)
        and len(tensors) > 1
        and all(isinstance(each, ttnn.Tensor) and each.is_allocated() and each.device() for each in tensors)
    )


def _values(host: Any) -> np.ndarray:
    return np.array((host if "INT" in host.dtype.name else ttnn.to_dtype(host, ttnn.float32)).to_numpy())
