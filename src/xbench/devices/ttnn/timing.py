"""Three ways to take one sample of a program's time. Each program has run once before it gets here."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import ttnn

from xbench.devices.ttnn.profiler import launch_duration_us
from xbench.program import Program

Enqueue = Callable[[], object]
Sampler = Callable[[], float]

# Long enough that the host's jitter, some tens of microseconds, is about 1% of a sample.
LONG_TRACE_US = 3000.0
# The long trace holds this many times the launches of the short one.
TRACE_RATIO = 4
# Enough to fill LONG_TRACE_US with the quickest program.
MAX_TRACE_LAUNCHES = 1024
# Generous sizes of what a trace holds for each launch, besides args.
LAUNCH_COMMAND_BYTES = 4096
CORE_COMMAND_BYTES = 64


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


@contextmanager
def by_trace(device: ttnn.MeshDevice, enqueue: Enqueue, room: int) -> Iterator[Sampler]:
    """The time that each further launch adds to a trace, so the cost of starting and awaiting one cancels.

    The traces may hold `room` launches between them.
    """
    with ExitStack() as stack:
        short, long = 1, TRACE_RATIO
        replay_long = stack.enter_context(_trace(device, enqueue, long))
        # Twice, since a first replay is slow and any one may be interrupted.
        while any(replay_long() < LONG_TRACE_US for _ in range(2)):
            if long * TRACE_RATIO > min(MAX_TRACE_LAUNCHES, room - long):
                break
            stack.close()
            short, long = long, long * TRACE_RATIO
            replay_long = stack.enter_context(_trace(device, enqueue, long))
        replay_short = stack.enter_context(_trace(device, enqueue, short))
        replay_short()
        yield lambda: (replay_long() - replay_short()) / (long - short)


def trace_bytes(program: Program) -> int:
    """More than one launch takes in the trace region: its args, and commands for each core that it configures."""
    words = sum(
        len(k.cores) * (len(k.common_args) + max(map(len, k.runtime_args.values()), default=0)) for k in program.kernels
    )
    targets = sum(len(part.cores) for parts in (program.kernels, program.cbs, program.semaphores) for part in parts)
    return LAUNCH_COMMAND_BYTES + CORE_COMMAND_BYTES * targets + 4 * words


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
