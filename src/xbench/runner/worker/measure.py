"""Measuring one point on an open device: check it, then time it."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from xbench.devices.base import Device, Observations, Timing, TimingRequest
from xbench.devices.sampling import sample
from xbench.errors import Mismatch
from xbench.experiment import values
from xbench.experiment.definition import Definition
from xbench.experiment.host import load_host
from xbench.experiment.planning.allocation import Allocation
from xbench.experiment.planning.launch import Launch
from xbench.experiment.planning.point import Point
from xbench.experiment.sources import snapshot_name
from xbench.experiment.verifying.checks import run_checks
from xbench.experiment.verifying.metrics import work_out_metrics
from xbench.experiment.verifying.timer import read_cycles, timer_tensors
from xbench.hardware.arrays import is_float, poison
from xbench.hardware.program import Program
from xbench.runner.worker.messages import Job, Outcome
from xbench.runner.worker.noise import summarise


class Measurement:
    """Fills in `outcome` as it goes, so that a point that fails keeps its notes. Times and metrics come last."""

    def __init__(self, job: Job, definition: Definition, device: Device, outcome: Outcome) -> None:
        self._job, self._device, self._outcome = job, device, outcome
        host = partial(load_host, job.snapshot / snapshot_name(definition.sections.host or ""))
        self._point = Point(definition, job.parameters, device.info, job.seed, host)
        self._point.check_requirements()
        self._is_timed = job.time and device.info.times != "absent"
        self._allocation = Allocation(self._point, job.snapshot, with_baseline=job.time)
        self._memory = device.allocate(self._allocation.specs)
        self._baseline = self._allocation.bind_baseline(self._memory.placements)
        self._repeats = (
            self._point.scope.read(definition.sections.repeats, "repeats", values.positive) if job.verify else 1
        )
        self._counters: dict[str, object] = {}

    def rehearse(self) -> None:
        """Launches each program that `run` would, to see that it ends."""
        for repeat in range(self._repeats):
            launch, program = self._launch(repeat)
        if self._job.time:
            if (timed := self._timed_build(launch, program)) is not program:
                self._upload(launch)
                self._device.launch(timed)
            if self._baseline:
                self._upload_baseline()
                self._device.launch(self._baseline[1])

    def run(self) -> None:
        verified: dict[str, None] = {}
        for repeat in range(self._repeats):
            launch, program = self._launch(repeat)
            if repeat == 0:
                self._outcome.columns["output_digest"] = self._output_digest(launch)
            verified |= dict.fromkeys(
                self._check(launch, f"launch {repeat + 1} of {self._repeats}: " * (self._repeats > 1))
            )

        timing = self._time_and_check_again(launch, program) if self._is_timed else None
        times = summarise(timing) if timing else None
        usable_time = times.time_us if times and not times.is_within_noise else None
        columns = self._outcome.columns
        metrics = work_out_metrics(launch, usable_time, self._counters)
        columns |= metrics | {f"xb_{name}": value for name, value in self._counters.items()}
        columns["verified"] = list(verified)
        if timing and times:
            self._outcome.notes += times.warnings
            columns |= {
                "timing": timing.method,
                "total_us": times.total_us,
                "baseline_us": times.baseline_us,
                "time_us": times.time_us,
                "xb_noise": times.noise,
                "xb_within_noise": times.is_within_noise,
                "samples_us": list(timing.samples_us),
                "baseline_samples_us": list(timing.baseline_samples_us),
            }

    def _launch(self, repeat: int) -> tuple[Launch, Program]:
        launch = Launch(self._point, self._memory.placements, repeat)
        program = self._allocation.bind(launch, self._memory.placements, checking=self._job.verify)
        self._upload(launch)
        self._observe(self._device.launch(program))
        launch.read_back = self._memory.read
        return launch, program

    def _upload(self, launch: Launch) -> None:
        for tensor in launch.tensors.values():
            self._memory.write(tensor.device_name, tensor.initial)
        for guard in (guard for pair in self._allocation.guards.values() for guard in pair):
            self._memory.write(guard.name, poison(guard))

    def _upload_baseline(self) -> None:
        for name, device_name in self._allocation.baseline_names.items() if self._baseline else ():
            assert self._baseline
            self._memory.write(device_name, self._baseline[0].tensors[name].initial)

    def _check(self, launch: Launch, when: str) -> list[str]:
        try:
            return run_checks(launch, self._allocation.guards) if self._job.verify else []
        except Mismatch as error:
            raise Mismatch(f"{when}{error}") from None

    def _timed_build(self, launch: Launch, checked: Program) -> Program:
        return self._allocation.plan.rebuilt(checked, launch.scope, checking=False)

    def _time_and_check_again(self, launch: Launch, checked: Program) -> Timing:
        # Timing overwrites the device's copy, and metrics are of the checked launch.
        for tensor in launch.tensors.values():
            _ = tensor.data
        works_in_place = any(tensor.changed for tensor in launch.tensors.values() if not tensor.is_output)
        program = self._timed_build(launch, checked)
        is_checked_again = program is checked and self._job.verify
        # So that a timed launch which writes nothing fails. A model would only repeat the launch that it just made.
        if is_checked_again and self._device.info.times != "modelled":
            self._upload(launch)
        self._upload_baseline()
        timing = self._time(launch, program)
        self._observe(timing.observations)
        if is_checked_again:
            # A kernel that changes its inputs has by now been applied to its own results many times.
            if works_in_place:
                self._upload(launch)
                self._device.launch(program)
            self._check(launch.again(self._memory.read), "after timing: ")
        return timing

    def _time(self, launch: Launch, program: Program) -> Timing:
        job, is_modelled = self._job, self._device.info.times == "modelled"
        request = TimingRequest(job.reps, job.budget_s, job.prof, job.file_stem)
        if self._point.sections.timer is None or (job.prof and not is_modelled):
            return self._device.time(program, self._baseline[1] if self._baseline else None, request)
        observed = self._device.time(program, None, request).observations if job.prof else Observations()
        baseline = self._self_timed(*self._baseline) if self._baseline else None
        samples = sample(
            self._self_timed(launch, program), baseline, replace(request, reps=1) if is_modelled else request
        )
        return Timing("model" if is_modelled else "kernel", *samples, observed)

    def _self_timed(self, launch: Launch, program: Program) -> Callable[[], float]:
        def take() -> float:
            for tensor in (launch.tensors[name] for name in timer_tensors(launch.point)):
                self._memory.write(tensor.device_name, tensor.initial)
            self._observe(self._device.launch(program))
            return read_cycles(launch.again(self._memory.read)) / self._device.info.clock_mhz

        return take

    def _observe(self, observed: Observations) -> None:
        self._counters |= observed.counters
        self._outcome.files |= observed.files
        self._outcome.notes += [note for note in observed.notes if note not in self._outcome.notes]

    def _output_digest(self, launch: Launch) -> str | None:
        """Of every tensor that the launch changed. The timer's tensor is left out, as it holds times."""
        skipped = timer_tensors(self._point)
        written = [t.data for name, t in sorted(launch.tensors.items()) if name not in skipped and t.changed]
        digest = hashlib.sha256()
        for data in written:
            if is_float(data.dtype):
                data = np.where(np.isnan(data), data.dtype.type("nan"), data)  # devices need not keep a NaN's bits
            digest.update(f"{data.dtype}{data.shape}".encode() + data.tobytes())
        return digest.hexdigest()[:16] if written else None
