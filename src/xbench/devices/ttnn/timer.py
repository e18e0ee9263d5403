"""Launching ttnn's descriptors, and timing them by the method that fits."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Literal, TypeAlias

import numpy as np
import ttnn

from xbench.devices.base import Observations, Timing, TimingRequest, nothing, untimed
from xbench.devices.cards import PciChip
from xbench.devices.clock import ClockLog
from xbench.devices.own_kernels import ORIGIN, spinning
from xbench.devices.sampling import sample
from xbench.devices.stamps.offsets import measure_offsets
from xbench.devices.stamps.pad import blank_pads
from xbench.devices.stamps.reading import Stamped
from xbench.devices.stamps.stopwatch import Stopwatch
from xbench.devices.traces import Enqueue, time_by_traces
from xbench.devices.ttnn import profiler, samplers
from xbench.devices.ttnn.descriptors import describe_program
from xbench.devices.ttnn.failures import TOO_LARGE, TTNN_ERRORS, NoStamps, point_failure
from xbench.devices.ttnn.raw import raw_memory
from xbench.devices.ttnn.stamping import FirmwarePad, kernel_names, with_stamps
from xbench.digests import digest_of
from xbench.errors import CompileError
from xbench.hardware.device_info import DeviceInfo
from xbench.hardware.program import Program
from xbench.hardware.tensors import Core

Method = Literal["stamps", "trace", "profiler", "host"]
Tensors = Sequence[ttnn.Tensor]
Work: TypeAlias = ttnn.ProgramDescriptor | Enqueue  # the second for stock ops

# Taken now, since running a user's script replaces ttnn's.
generic_op = ttnn.generic_op


class DeviceTimer:
    def __init__(
        self, device: ttnn.MeshDevice, info: DeviceInfo, chip: PciChip | None, wants_stamps: bool, has_profiler: bool
    ) -> None:
        self._device, self._info, self._chip = device, info, chip
        self._wants_stamps, self._has_profiler = wants_stamps, has_profiler
        self._pad: FirmwarePad | None = None
        self.raw = raw_memory(device, info, self._run_own)
        self.start_point()

    def start_point(self) -> None:
        self._clock = ClockLog(self._chip, self._info.clock_mhz)

    def read_clock(self) -> Observations:
        self._clock.read()
        return self._clock.observations()

    def method(self, request: TimingRequest) -> Method:
        if not request.beside_op:
            if self._has_profiler:
                return "profiler"
            if request.profile or self._wants_stamps:
                return "stamps"
        return "host" if self._info.dispatch == "slow" else "trace"

    def restores(self, request: TimingRequest) -> bool:
        """A trace's launches follow each other on the device, and beside an op the tensors have other dtypes."""
        return self.method(request) != "trace" and not request.beside_op

    def refusal(self, request: TimingRequest) -> Timing | None:
        if self.restores(request) or not (changed := request.changed_input()):
            return None
        advice = "Give it a separate output." if request.beside_op else "Use device.timing=stamps."
        return untimed(f"it changes {changed}, and timing={self.method(request)} would time it on that. {advice}")

    def launch(self, tensors: Tensors, descriptor: ttnn.ProgramDescriptor) -> None:
        """With stamps if they will time it, so that one build serves and what is timed is what was checked."""
        if self._wants_stamps and not self._has_profiler:
            # Timing says why, if the program can be built only as it is.
            with suppress(NoStamps):
                stamped = self._stamped(tensors, descriptor)
                # Kernels would take what is left in the pad for a window to wait for.
                self._found_pad(tensors, stamped.cores).write(stamped.cores, blank_pads(stamped.cores))
                stamped.launch()
                return
        self._run(tensors, descriptor)

    def clock_offsets(self, tensors: Tensors, cores: Sequence[Core]) -> np.ndarray:
        return measure_offsets(cores, self._found_pad(tensors, cores), self._info, partial(self._run_own, tensors))

    def time(self, tensors: Tensors, program: Work, baseline: Work | None, request: TimingRequest) -> Timing:
        method = self.method(request)
        if not self.restores(request):
            request = replace(request, restore=nothing)
        self._clock.read()
        if method == "stamps":
            timing = self._by_stamps(tensors, program, baseline, request)
        elif self._info.times == "absent":
            request.restore()
            self._run(tensors, program)
            timing = Timing(method, ())
        else:
            request.restore()
            # Both are built and loaded before any capture, since nothing may be allocated while a trace exists.
            other = self._run(tensors, baseline) if baseline else None
            request.restore()
            own = self._run(tensors, program)
            cores = [*ORIGIN] if callable(program) else sorted({core for core, _ in kernel_names(program)})
            if method == "trace":
                queue = samplers.TraceQueue(self._device, lambda wait: self._run_own(tensors, spinning(cores[0], wait)))
                timing = time_by_traces(queue, own, other, request)
            else:
                apart = np.ptp(self.clock_offsets(tensors, cores)) if method == "profiler" else 0
                by = partial(samplers.by_profiler if method == "profiler" else samplers.by_host, self._device)
                timing = Timing(method, *sample(by(own), by(other) if other else None, request))
                profiler.refuse_clocks_apart(int(apart), min(timing.samples_us) * self._clock.read())
        return replace(timing, observations=timing.observations | self.read_clock())

    def _by_stamps(self, tensors: Tensors, program: Work, baseline: Work | None, request: TimingRequest) -> Timing:
        own = self._stamped(tensors, program)
        stopwatch = Stopwatch(self._found_pad(tensors, own.cores), self._info, partial(self._run_own, tensors))
        if self._info.times == "absent":
            return stopwatch.count(own, request)
        return stopwatch.time(own, self._stamped(tensors, baseline) if baseline else None, request, self._clock)

    def _stamped(self, tensors: Tensors, descriptor: ttnn.ProgramDescriptor) -> Stamped:
        names = kernel_names(descriptor)
        stamped = with_stamps(descriptor, self._found_pad(tensors, [core for core, _ in names]).address)

        def launch() -> None:
            with _blaming_stamps():
                self._run(tensors, stamped)

        return Stamped(launch, names)

    def _found_pad(self, tensors: Tensors, cores: Sequence[Core]) -> FirmwarePad:
        """Other cores than the program's may be another's."""
        if not self._pad:
            with _blaming_stamps():
                self._pad = FirmwarePad(self.raw, self._info, [*cores, *ORIGIN][0], partial(self._run_own, tensors))
        return self._pad

    def _run_own(self, tensors: Tensors, program: Program) -> Enqueue:
        """The same kernels on the same cores share one entry of ttnn's program cache, whatever their args."""
        key = [(each.digest, each.cores, each.compile_args, len(each.common_args)) for each in program.kernels]
        return self._run(tensors, describe_program(program, {}, self._info, cache_key=int(digest_of(key), 16)))

    def _run(self, tensors: Tensors, work: Work) -> Enqueue:
        """Builds it, runs it to its end, and gives the call that enqueues it again."""
        operands = [*tensors, tensors[0]]  # generic_op wants at least two
        enqueue = work if callable(work) else partial(generic_op, operands, work)
        samplers.run_to_the_end(self._device, enqueue)
        return enqueue


@contextmanager
def _blaming_stamps() -> Iterator[None]:
    try:
        yield
    except TTNN_ERRORS as error:
        cause = point_failure(error, "run it")
        if not (isinstance(cause, CompileError) or TOO_LARGE.search(str(error))):
            raise cause from error
        raise NoStamps(f"stamps cannot time this program, so try device.timing=trace. With them, {cause}") from error
