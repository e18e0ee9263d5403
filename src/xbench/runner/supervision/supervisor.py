"""Keeping one device at work: a new worker after a crash, and a reset after a hang."""

import shlex
import threading
from collections.abc import Callable
from pathlib import Path

from xbench import backends
from xbench.devices.settings import DeviceSettings
from xbench.errors import NoDevice
from xbench.hardware.device_info import DeviceInfo
from xbench.runner.supervision.reset import run_reset
from xbench.runner.worker.messages import Job, Open, Opened, Outcome, Probe, Rehearsed
from xbench.runner.worker.process import Died, Overdue, WorkerProcess

# The first open builds the firmware.
OPEN_TIMEOUT_S = 600
# After that, opening and a one-page copy take seconds.
PROBE_TIMEOUT_S = 120
# The worker gets this long past `timeout` to say where the point is stuck.
GRACE_S = 1.0


class DeviceLost(Exception):
    """The device cannot be brought back in this run."""


class Supervisor:
    def __init__(
        self, settings: DeviceSettings, profile: bool, log: Path, stop: threading.Event, tell: Callable[[str], None]
    ) -> None:
        self._settings, self._profile, self._log, self._stop, self._tell = settings, profile, log, stop, tell
        self._name = f"Device {settings.id[0]}"
        self._reset_command = backends.reset_command(settings)
        self._resets = 0
        self._worker: WorkerProcess | None = None
        self._is_hung = False
        self._is_busy = False

    def open(self) -> Opened:
        return self._start(OPEN_TIMEOUT_S)

    def measure(self, job: Job) -> Outcome:
        assert self._worker
        on_device = not job.preflight
        self._is_busy = True
        try:
            self._worker.send(job)
            while isinstance(outcome := self._worker.receive(job.timeout_s + GRACE_S), Rehearsed):
                on_device = True
        except Died as death:
            outcome = Outcome("crash", str(death))
        except Overdue:
            outcome = Outcome("hang", f"not finished after timeout={job.timeout_s:g} seconds", timed_out=True)
        self._is_busy = False
        if outcome.timed_out or outcome.status == "crash":
            self._kill()
            self._is_hung = outcome.timed_out and on_device
        return outcome

    def recover(self, info: DeviceInfo) -> None:
        """Makes sure that there is a worker, on a device that works. Raises DeviceLost."""
        if self._worker:
            return
        problem = "it hung" if self._is_hung and self._reset_command else self._restart(info)
        while problem:
            if not self._reset_command:
                raise DeviceLost(f"{self._name} could not be opened again: {problem}")
            if self._resets >= self._settings.max_resets:
                limit = f"device.max_resets={self._settings.max_resets}"
                raise DeviceLost(f"{self._name} needs a reset, but {limit} is used up. The last problem: {problem}")
            self._resets += 1
            self._tell(
                f"{self._name}: reset {self._resets} of {self._settings.max_resets}: {shlex.join(self._reset_command)}"
            )
            problem = run_reset(
                self._reset_command, self._settings.reset_timeout, self._log, self._stop
            ) or self._restart(info)
            self._tell(f"{self._name} is not back: {problem}" if problem else f"{self._name} runs kernels again.")
        self._is_hung = False

    @property
    def needs_reset(self) -> bool:
        return self._is_hung and bool(self._reset_command)

    def close(self) -> None:
        if self._worker and not self._worker.close(interrupt=self._is_busy):
            self._is_hung = True
        self._worker = None
        if self.needs_reset:
            self._tell(f"{self._name} may be left hung. Reset it with: {shlex.join(self._reset_command)}")

    def _start(self, timeout_s: float) -> Opened:
        self._worker = WorkerProcess(self._log, self._stop)
        self._is_busy = True
        try:
            self._worker.send(Open(self._settings, self._profile))
            opened = self._worker.receive(timeout_s)
        except Died as death:
            self._kill()
            raise NoDevice(f"While opening the device, {death}") from None
        except Overdue:
            self._kill()
            raise NoDevice(f"The device did not open within {timeout_s:g} seconds. See {self._log}.") from None
        self._is_busy = False
        return opened

    def _restart(self, info: DeviceInfo) -> str | None:
        """What is wrong, unless a new worker has opened the device and, if it can be reset, run a kernel on it."""
        try:
            if self._start(PROBE_TIMEOUT_S).info != info:
                raise NoDevice("it no longer has the grid or the version that it had")
            if self._reset_command:
                assert self._worker
                self._worker.send(Probe(PROBE_TIMEOUT_S))
                if (outcome := self._worker.receive(PROBE_TIMEOUT_S + GRACE_S)).status != "ok":
                    raise NoDevice(outcome.message)
        except (NoDevice, Died, Overdue) as error:
            self._kill()
            return str(error) or "a kernel that copies one page did not finish"
        return None

    def _kill(self) -> None:
        if self._worker:
            self._worker.kill()
        self._worker = None
