"""Serving the points of experiment files, on a device that stays open."""

import traceback
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from xbench import backends
from xbench.devices.base import Device
from xbench.devices.probe import probe
from xbench.devices.settings import DeviceSettings
from xbench.errors import DeviceTimeout, ExperimentError, MachineFailure, Mismatch, PointFailure
from xbench.experiment.host import forget_host
from xbench.inputs.names import as_written, name_of
from xbench.inputs.reads import Reads
from xbench.inputs.watcher import Watcher
from xbench.measuring.outcome import Outcome
from xbench.measuring.time_limit import TimeLimit
from xbench.runner.jobs import Job
from xbench.runner.worker.described import measure_described
from xbench.runner.worker.messages import Checkpoint, Probe, Reply
from xbench.runner.worker.method import method_of, watch
from xbench.runner.worker.mismatches import save_mismatch
from xbench.runner.worker.ops import Ops, by_the_look_alike


class Server:
    def __init__(
        self, device: Device, settings: DeviceSettings, ops: Ops, send: Callable[[Checkpoint], object]
    ) -> None:
        self._device, self._settings, self._ops, self._send = device, settings, ops, send
        self._watcher = Watcher()
        self._watcher.start()
        self._host: tuple[object, Reads] | None = None  # which one is loaded, and what loading it read

    def probe(self, request: Probe) -> Outcome:
        limit = TimeLimit(request.timeout_s, lambda on_device: None)
        try:
            limit.restart()
            probe(self._device)
        except PointFailure as failure:
            return Outcome().fail(failure)
        finally:
            limit.stop()
        return Outcome()

    def measure(self, job: Job) -> Reply:
        method, outcome, lacks = method_of(job, self._send), Outcome(), ""
        self._watch(job)
        self._ops.wanted = job.point.options.run.ttnn
        try:
            try:
                method.limit.restart(on_device=False)
                self._load_host(job)
                emulator = self._rehearsal if job.point.options.preflight else None
                measure_described(job.plan, self._device, emulator, method, outcome)
            finally:
                method.limit.stop()
        except (PointFailure, ExperimentError) as failure:
            outcome.fail(failure).message = as_written(str(failure), job.filed.snapshot)
            method.limit.has_struck_the_device |= isinstance(failure, DeviceTimeout)
            if isinstance(failure.__cause__, ImportError):
                lacks = failure.__cause__.name or "a module"
            if isinstance(failure, PointFailure) and failure.__cause__:
                traceback.print_exception(failure.__cause__)
            if isinstance(failure, Mismatch) and failure.arrays:
                save_mismatch(failure.arrays, job.filed.run.logs / f"point-{job.filed.index}.mismatch.npz", outcome)
        except MemoryError:
            outcome.fail(MachineFailure("its tensors do not fit in this machine's memory"))
        has_struck = method.limit.has_struck_the_device
        return Reply([outcome], self._reads(job, lacks), is_cut_short=has_struck, has_timed_out=has_struck)

    @cached_property
    def _rehearsal(self) -> Device | None:
        return backends.rehearsal_device(self._settings, self._device.info, by_the_look_alike)

    def _watch(self, job: Job) -> None:
        def pinned(path: Path) -> bytes | None:
            copy = job.filed.snapshot / name_of(path, job.filed.roots)
            return copy.read_bytes() if copy.is_file() else None

        watch(self._watcher, job)
        self._watcher.pinned, self._watcher.reads = pinned, Reads()

    def _load_host(self, job: Job) -> None:
        which = job.filed.snapshot, job.point.definition.sections.host
        if self._host is None or self._host[0] != which:
            forget_host()
            self._host, self._watcher.modules = None, {}
            if which[1]:
                job.plan(self._device.info).load_host()
            self._watcher.reads.files |= self._watcher.modules
            self._host, self._watcher.reads = (which, self._watcher.reads), Reads()

    def _reads(self, job: Job, lacks: str) -> Reads:
        reads, loaded = self._watcher.reads, self._host[1] if self._host else Reads()
        late = self._watcher.modules.keys() - loaded.files.keys()
        # Host code may keep what it has read, and the next point would then depend on that unseen.
        if reads != Reads() or not all(map(self._watcher.pinned, late)):
            self._host = None
        reads.add(loaded)
        reads.add(Reads(dict(self._watcher.modules), lacks=lacks))
        return reads
