"""generic_op, traces, and the device profiler."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from xbench.devices.base import Timing, TimingRequest
from xbench.hardware.device_info import DeviceInfo
from xbench.scripts.identity import reachable
from xbench.scripts.lookalike import profiler
from xbench.scripts.lookalike.binding import Refusal, one_of, refusing
from xbench.scripts.lookalike.descriptors import ProgramDescriptor, compute_program_descriptor_hash
from xbench.scripts.lookalike.device import MeshDevice
from xbench.scripts.lookalike.mesh import MeshProgramDescriptor
from xbench.scripts.lookalike.session import current
from xbench.scripts.lookalike.tensor import Stored, Tensor, cropped
from xbench.scripts.reading import Parts, Region, only_program, read_descriptor
from xbench.scripts.reruns import Reruns

_ZONES = (b"DeviceZoneScoped", b"DeviceTimestampedData")
_PRINTS = (b"DPRINT", b"DEVICE_PRINT")
_UNPROFILED = TimingRequest(reps=1, budget_s=0, profile=False, file_stem=Path())
_trace_ids = itertools.count()


@dataclass(frozen=True)
class EmulatedLaunch:
    device: MeshDevice
    parts: Parts
    regions: Sequence[Region]
    operands: Sequence[Stored]
    key: int  # in the program cache

    @property
    def info(self) -> DeviceInfo:
        return self.device.info

    def contents(self) -> list[np.ndarray]:
        return [operand.values() for operand in self.operands]

    def rehearse(self) -> None:
        """This is the emulator already."""

    def run(self) -> Timing:
        memory, emulate = self.device.hold(self.regions), lambda: self._emulate(_UNPROFILED)
        if _mentions(self.parts, _PRINTS):
            return self._finish(*emulate())
        return self._finish(*self.device.replays.launch(self.key, self.parts, self.regions, memory, emulate))

    def measure(self, request: TimingRequest, shake_seeds: Sequence[int]) -> tuple[Timing, str | None]:
        memory = self.device.hold(self.regions)

        def results() -> dict[str, np.ndarray]:
            return {
                each.region.spec.name: cropped(memory.read(each.region.spec.name), each.shape) for each in self.operands
            }

        reached = [*reachable(self.parts, self.regions), *(operand.region for operand in self.operands)]
        reruns = Reruns(memory, {spec.name for spec, _ in reached}, results)
        timing = self._finish(*self._emulate(request))
        return timing, reruns.examine(timing.observations.variations, shake_seeds)

    def _emulate(self, request: TimingRequest) -> tuple[Timing, profiler.Profiled | None]:
        emulator, is_profiled = self.device.emulator, profiler.is_on()
        timing = emulator.launch_timed(self.parts.program(), request, is_profiled and _mentions(self.parts, _ZONES))
        return timing, profiler.profiled(emulator, self.parts, timing.samples_us[0]) if is_profiled else None

    def _finish(self, timing: Timing, profiled: profiler.Profiled | None) -> Timing:
        if profiled:
            self.device.profiler.unread.append(profiled)
        return timing


def _mentions(parts: Parts, words: Sequence[bytes]) -> bool:
    texts = (text for source in parts.sources for text in (*source.kept.values(), *source.generated.values()))
    return any(word in text for text in texts for word in words)


def generic_op(
    io_tensors: Sequence[Tensor], program_descriptor: Any = None, *, mesh_program_descriptor: Any = None
) -> Tensor:
    program_descriptor = mesh_program_descriptor or program_descriptor
    if not isinstance(program_descriptor, ProgramDescriptor | MeshProgramDescriptor):
        raise TypeError(f"generic_op takes a ProgramDescriptor, not {type(program_descriptor).__name__}")
    operands = [one_of(Tensor)(tensor).stored() for tensor in io_tensors]
    if len(operands) < 2:
        raise Refusal(f"io_tensors must contain at least one input tensor and one output tensor, got {len(operands)}")
    session, device = current(), operands[0].device
    regions = list(device.regions.values())
    with refusing(), session.watching():
        descriptor = only_program(program_descriptor)
        parts, key = read_descriptor(descriptor, regions, session.files), compute_program_descriptor_hash(descriptor)
    launch = EmulatedLaunch(device, parts, regions, operands, key)
    if key not in device.cached_programs:
        device.refuse_in_capture("Loading a program that has not run before is")

    def command() -> None:
        with refusing(), session.watching():
            session.launch(launch)

    device.enqueue(command)
    device.cached_programs.add(key)
    return Tensor(io_tensors[-1])


def begin_trace_capture(mesh_device: MeshDevice, *, cq_id: int | None = None) -> int:
    mesh_device.refuse_in_capture("Another capture is")
    trace_id = next(_trace_ids)
    mesh_device.capturing = mesh_device.traces[trace_id] = []
    return trace_id


def end_trace_capture(mesh_device: MeshDevice, trace_id: int, *, cq_id: int | None = None) -> None:
    if mesh_device.capturing is None or mesh_device.capturing is not mesh_device.traces.get(trace_id):
        raise Refusal(f"Trace {trace_id} is not being captured")
    mesh_device.capturing = None


def execute_trace(mesh_device: MeshDevice, trace_id: int, *, cq_id: int | None = None, blocking: bool = True) -> None:
    mesh_device.refuse_in_capture("Replays are")
    if trace_id not in mesh_device.traces:
        raise Refusal(f"There is no trace {trace_id}: it was never captured, or has been released")
    for command in mesh_device.traces[trace_id]:
        command()


def release_trace(mesh_device: MeshDevice, trace_id: int) -> None:
    mesh_device.traces.pop(trace_id, None)


def is_trace_capture_active(device: MeshDevice) -> bool:
    return device.capturing is not None


def ReadDeviceProfiler(device: MeshDevice) -> None:
    if profiler.is_on():
        current().note("The durations that the script read from ttnn's profiler are modelled, not measured on a card.")
        device.profiler.read()


def get_latest_programs_perf_data() -> dict[int, list[Any]]:
    device = current().device
    return profiler.perf_data(device.profiler.reads[-1:] if device else [])


def get_all_programs_perf_data() -> dict[int, list[Any]]:
    device = current().device
    return profiler.perf_data(device.profiler.reads if device else [])
