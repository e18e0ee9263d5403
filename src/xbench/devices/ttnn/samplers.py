"""Samples of a program's time by the host's clock, the device profiler or traces. It has run once before."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import ttnn

from xbench.devices.sampling import Sampler
from xbench.devices.traces import TRACE_RATIO, Enqueue, time_per_launch
from xbench.devices.ttnn.profiler import durations_us
from xbench.errors import Invalid


def _elapsed_us(action: Callable[[], object]) -> float:
    start = time.perf_counter_ns()
    action()
    return (time.perf_counter_ns() - start) / 1e3


def by_host(device: ttnn.MeshDevice, enqueue: Enqueue) -> Sampler:
    """The host's clock around one launch, whose cost stays in."""
    return partial(_elapsed_us, partial(run_to_the_end, device, enqueue))


def by_profiler(device: ttnn.MeshDevice, enqueue: Enqueue) -> Sampler:
    """The device's clock, from the first kernel's start to the last one's end."""

    def sample() -> float:
        before = ttnn.get_latest_programs_perf_data()
        host_us = by_host(device, enqueue)()
        ttnn.ReadDeviceProfiler(device)  # after every launch, so that its buffer cannot fill
        return durations_us(before, ttnn.get_latest_programs_perf_data(), host_us)[0]

    ttnn.ReadDeviceProfiler(device)  # drops the records of earlier launches
    return sample


def run_to_the_end(device: ttnn.MeshDevice, enqueue: Enqueue) -> None:
    enqueue()
    ttnn.synchronize_device(device)


@dataclass(frozen=True)
class TraceQueue:
    device: ttnn.MeshDevice
    spinner: Callable[[int], Enqueue]

    def period(self, launches: Sequence[Enqueue]) -> AbstractContextManager[Sampler]:
        """ttnn never gets back the room of a capture that overflowed, so one round is sized first."""
        before = self._region()
        region_bytes = before.num_banks * before.total_bytes_per_bank
        if not region_bytes:
            raise Invalid("the device was opened with no trace region. Give it one, or use device.timing=stamps.")
        with self._trace(launches, 1):
            # With padding, so a longer trace takes less for each round.
            after = self._region()
            round_bytes = after.num_banks * (
                after.total_bytes_allocated_per_bank - before.total_bytes_allocated_per_bank
            )
        # Two periods are sampled at once, each with a short and a long trace.
        if (needed := 2 * (1 + TRACE_RATIO) * round_bytes) > region_bytes:
            raise Invalid(
                f"this program's traces may not fit in the trace region of {region_bytes} bytes. "
                f"Set device.trace_region_size={2 * needed} or more."
            )
        return time_per_launch(partial(self._trace, launches), room=region_bytes // 2 // round_bytes)

    def _region(self) -> Any:
        return ttnn.get_memory_view(self.device, ttnn.BufferType.TRACE)

    @contextmanager
    def _trace(self, launches: Sequence[Enqueue], rounds: int) -> Iterator[Sampler]:
        trace = ttnn.begin_trace_capture(self.device)
        try:
            try:
                for enqueue in list(launches) * rounds:
                    enqueue()
            finally:
                ttnn.end_trace_capture(self.device, trace)
            yield partial(_elapsed_us, partial(ttnn.execute_trace, self.device, trace, blocking=True))
        finally:
            ttnn.release_trace(self.device, trace)
