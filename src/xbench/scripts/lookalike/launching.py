"""generic_op, traces, and the device profiler."""

import itertools
from collections.abc import Sequence
from typing import Any

from xbench.scripts import modelled_profiler as profiler
from xbench.scripts.bench import EmulatedBench
from xbench.scripts.lookalike.binding import Refusal, one_of, refusing
from xbench.scripts.lookalike.descriptors import ProgramDescriptor, compute_program_descriptor_hash
from xbench.scripts.lookalike.device import MeshDevice
from xbench.scripts.lookalike.mesh import MeshProgramDescriptor
from xbench.scripts.lookalike.session import current
from xbench.scripts.lookalike.tensor import Tensor
from xbench.scripts.reading import only_program
from xbench.scripts.regions import read_with_regions

_trace_ids = itertools.count()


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
    with refusing(), session.observer.watching():
        descriptor = only_program(program_descriptor)
        call = read_with_regions(io_tensors, descriptor, device.regions, session.files)
    key = compute_program_descriptor_hash(descriptor)
    if key not in device.cached_programs:
        device.refuse_in_capture("Loading a program that has not run before is")

    def command() -> None:
        with refusing(), session.observer.watching():
            device.hold(call.regions)
            session.observer.launch(EmulatedBench(device.emulator, call, device.profiler))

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
        current().observer.note(profiler.NOTE)
        device.profiler.read()


def get_latest_programs_perf_data() -> dict[int, list[Any]]:
    device = current().device
    return profiler.perf_data(device.profiler.reads[-1:] if device else [])


def get_all_programs_perf_data() -> dict[int, list[Any]]:
    device = current().device
    return profiler.perf_data(device.profiler.reads if device else [])
