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
from xbench.devices.own_kernels import spinning
from xbench.devices.sampling import sample
from xbench.devices.stamps.pad import PAD_WORDS
from xbench.devices.stamps.reading import Stamped
from xbench.devices.stamps.stopwatch import Stopwatch
from xbench.devices.traces import Enqueue, time_by_traces
from xbench.devices.ttnn import samplers
from xbench.devices.ttnn.descriptors import describe_program
from xbench.devices.ttnn.failures import TTNN_ERRORS, point_failure
from xbench.devices.ttnn.stamping import FirmwarePad, kernel_names, with_stamps
from xbench.errors import Invalid, MachineFailure
from xbench.hardware.device_info import DeviceInfo
from xbench.hardware.program import Program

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
        self.start_point()

    def start_point(self) -> None:
        self._clock = ClockLog(self._chip, self._info.clock_mhz)

    def read_clock(self) -> Observations:
        self._clock.read()
        return self._clock.observations()

    def method(self, request: TimingRequest) -> Method:
        if not request.beside_op:
            if request.profile and self._has_profiler:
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
            with suppress(Invalid):
                stamped = self._stamped(tensors, descriptor)
                # Kernels would take what is left in the pad for a window to wait for.
                self._found_pad(tensors).write(stamped.cores, np.zeros((len(stamped.cores), PAD_WORDS), np.uint32))
                stamped.launch()
                return
        self._run(tensors, descriptor)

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
            if method == "trace":
                queue = samplers.TraceQueue(self._device, lambda cycles: self._run_own(tensors, spinning(cycles)))
                timing = time_by_traces(queue, own, other, request)
            else:
                by = partial(samplers.by_profiler if method == "profiler" else samplers.by_host, self._device)
                timing = Timing(method, *sample(by(own), by(other) if other else None, request))
        return replace(timing, observations=timing.observations | self.read_clock())

    def _by_stamps(self, tensors: Tensors, program: Work, baseline: Work | None, request: TimingRequest) -> Timing:
        stopwatch = Stopwatch(self._found_pad(tensors), self._info, partial(self._run_own, tensors))
        if self._info.times == "absent":
            return stopwatch.count(self._stamped(tensors, program), request)
        other = self._stamped(tensors, baseline) if baseline else None
        return stopwatch.time(self._stamped(tensors, program), other, request, self._clock.read)

    def _stamped(self, tensors: Tensors, descriptor: ttnn.ProgramDescriptor) -> Stamped:
        stamped = with_stamps(descriptor, self._found_pad(tensors).address)

        def launch() -> None:
            with _blaming_stamps():
                self._run(tensors, stamped)

        return Stamped(launch, kernel_names(descriptor))

    def _found_pad(self, tensors: Tensors) -> FirmwarePad:
        with _blaming_stamps():
            self._pad = self._pad or FirmwarePad(self._info, partial(self._run_own, tensors))
        return self._pad

    def _run_own(self, tensors: Tensors, program: Program) -> Enqueue:
        return self._run(tensors, describe_program(program, {}, self._info))

    def _run(self, tensors: Tensors, work: Work) -> Enqueue:
        """Builds it, runs it to its end, and gives the call that enqueues it again."""
        operands = [*tensors, tensors[0]]  # generic_op wants at least two
        enqueue = work if callable(work) else partial(generic_op, operands, work)
        samplers.run_to_the_end(self._device, enqueue)
        return enqueue


@contextmanager
def _blaming_stamps() -> Iterator[None]:
    """A program is timed only once it has run, with stamps or without."""
    try:
        yield
    except TTNN_ERRORS as error:
        cause = point_failure(error, "run it")
        if isinstance(cause, MachineFailure):
            raise cause from error
        raise Invalid(f"stamps cannot time this program, so try device.timing=trace. With them, {cause}") from error
