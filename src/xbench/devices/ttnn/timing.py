"""Three ways to take one sample of a program's time. Each program has run once before it gets here."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial

import ttnn

from xbench.devices.ttnn.profiler import launch_duration_us
from xbench.devices.ttnn.traces import Sampler, time_per_launch

Enqueue = Callable[[], object]


def _elapsed_us(action: Callable[[], object]) -> float:
    start = time.perf_counter_ns()
    action()
    return (time.perf_counter_ns() - start) / 1e3


@contextmanager
def by_host(device: ttnn.MeshDevice, enqueue: Enqueue) -> Iterator[Sampler]:
    """The host's clock around one launch, whose cost stays in."""

    def launch() -> None:
        enqueue()
        ttnn.synchronize_device(device)

    yield lambda: _elapsed_us(launch)


@contextmanager
def by_profiler(device: ttnn.MeshDevice, enqueue: Enqueue) -> Iterator[Sampler]:
    """The device's clock, from the first kernel's start to the last one's end."""

    def sample() -> float:
        before = ttnn.get_latest_programs_perf_data()
        enqueue()
        ttnn.synchronize_device(device)
        ttnn.ReadDeviceProfiler(device)  # after every launch, so that its buffer cannot fill
        return launch_duration_us(before, ttnn.get_latest_programs_perf_data())

    ttnn.ReadDeviceProfiler(device)  # drops the records of earlier launches
    yield sample


def by_trace(device: ttnn.MeshDevice, enqueue: Enqueue, share: int) -> AbstractContextManager[Sampler]:
    """The host's clock around replays of two traces, which may fill `share` bytes of the trace region."""
    before = _trace_bytes(device)
    with _trace(device, enqueue, 1):
        launch_bytes = _trace_bytes(device) - before  # with padding, so a longer trace takes less for each
    return time_per_launch(partial(_trace, device, enqueue), room=share // launch_bytes)


def _trace_bytes(device: ttnn.MeshDevice) -> int:
    view = ttnn.get_memory_view(device, ttnn.BufferType.TRACE)
    return view.num_banks * view.total_bytes_allocated_per_bank


@contextmanager
def _trace(device: ttnn.MeshDevice, enqueue: Enqueue, launches: int) -> Iterator[Sampler]:
    trace = ttnn.begin_trace_capture(device, cq_id=0)
    try:
        try:
            for _ in range(launches):
                enqueue()
        finally:
            ttnn.end_trace_capture(device, trace, cq_id=0)
        yield lambda: _elapsed_us(lambda: ttnn.execute_trace(device, trace, cq_id=0, blocking=True))
    finally:
        ttnn.release_trace(device, trace)
