"""generic_op, traces, and the device profiler."""

import itertools
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from xbench.devices.base import Timing, TimingRequest
from xbench.hardware.device_info import DeviceInfo
from xbench.scripts.lookalike.binding import Refusal, one_of, refusing
from xbench.scripts.lookalike.descriptors import ProgramDescriptor, compute_program_descriptor_hash
from xbench.scripts.lookalike.device import MeshDevice
from xbench.scripts.lookalike.mesh import MeshProgramDescriptor
from xbench.scripts.lookalike.session import current
from xbench.scripts.lookalike.tensor import Stored, Tensor
from xbench.scripts.reading import Parts, Region, only_program, read_descriptor

DURATION = "DEVICE KERNEL DURATION [ns]"
_UNPROFILED = TimingRequest(reps=1, budget_s=0, profile=False, file_stem=Path())
_trace_ids = itertools.count()


@dataclass(frozen=True)
class EmulatedLaunch:
    device: MeshDevice
    parts: Parts
    regions: Sequence[Region]
    operands: Sequence[Stored]

    @property
    def info(self) -> DeviceInfo:
        return self.device.info

    def contents(self) -> list[np.ndarray]:
        return [operand.values() for operand in self.operands]

    def rehearse(self) -> None:
        """This is the emulator already."""

    def run(self, request: TimingRequest | None) -> Timing:
        self.device.hold(self.regions)
        timing = self.device.emulator.launch_timed(self.parts.program(), request or _UNPROFILED)
        self.device.durations_ns.append(round(timing.samples_us[0] * 1e3))
        return timing


def generic_op(io_tensors: Sequence[Tensor], program_descriptor: ProgramDescriptor | MeshProgramDescriptor) -> Tensor:

    if not isinstance(program_descriptor, ProgramDescriptor | MeshProgramDescriptor):
        raise TypeError(f"generic_op takes a ProgramDescriptor, not {type(program_descriptor).__name__}")
    operands = [one_of(Tensor)(tensor).stored() for tensor in io_tensors]
    if len(operands) < 2:
        raise Refusal(f"io_tensors must contain at least one input tensor and one output tensor, got {len(operands)}")
    session, device = current(), operands[0].device
    regions = list(device.regions.values())
    with refusing(), session.watching():
        descriptor = only_program(program_descriptor)
        launch = EmulatedLaunch(device, read_descriptor(descriptor, regions, session.files), regions, operands)
    if (key := compute_program_descriptor_hash(descriptor)) not in device.cached_programs:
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
    if os.environ.get("TT_METAL_DEVICE_PROFILER") == "1":
        device.profiled_ns.append(device.durations_ns)
    device.durations_ns = []


def get_latest_programs_perf_data() -> dict[int, list[Any]]:
    device = current().device
    return _perf_data(device.profiled_ns[-1:] if device else [])


def get_all_programs_perf_data() -> dict[int, list[Any]]:
    device = current().device
    return _perf_data(device.profiled_ns if device else [])


def _perf_data(reads: Sequence[Sequence[int]]) -> dict[int, list[Any]]:
    if not reads:
        return {}
    current().note("The durations that the script read from ttnn's profiler are modelled, not measured on a card.")
    results = ({DURATION: SimpleNamespace(duration=ns)} for read in reads for ns in read)
    return {0: [SimpleNamespace(program_analyses_results=result) for result in results]}
