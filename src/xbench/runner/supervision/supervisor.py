"""Keeping one device at work: a new worker after a crash, and a reset after a hang."""

import threading
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from xbench import backends
from xbench.config.point import Tests
from xbench.devices import tt_smi
from xbench.devices.cards import CardFailure
from xbench.devices.settings import DeviceSettings
from xbench.errors import CompileError, Hang, MachineFailure, NoDevice
from xbench.measuring.time_limit import overdue
from xbench.runner.jobs import Job
from xbench.runner.supervision.tenancy import MustNotReset, Tenancy
from xbench.runner.worker.messages import Checkpoint, Open, Opened, Order, Probe, Reply, Running
from xbench.runner.worker.process import Died, Overdue, WorkerProcess

# The first open builds the firmware.
OPEN_TIMEOUT_S = 600
# After that, opening and a one-page copy take seconds.
PROBE_TIMEOUT_S = 120
# The worker gets this long past `timeout` to say where the point is stuck.
GRACE_S = 1.0
# A script that is out of time still has its stack to unwind and its traceback to print.
UNWINDING_S = 4.0


class DeviceLost(Exception):
    """The device cannot be brought back in this run."""


class Supervisor:
    def __init__(
        self,
        settings: DeviceSettings,
        profile: bool,
        log: Path,
        stop: threading.Event,
        tell: Callable[[str], None],
        is_wanted: Callable[[], bool],
    ) -> None:
        """It waits for a card only while that `is_wanted`."""
        self._settings, self._profile, self._log, self._stop, self._tell = settings, profile, log, stop, tell
        self._card = Tenancy(settings, stop, tell, is_wanted)
        self._name = self._card.name
        self._can_reset = bool(tt_smi.reset_template(settings))
        self._worker: WorkerProcess | None = None
        self._is_hung = False
        self._is_busy = False
        self._is_in_doubt = False
        self.on_progress: Callable[[str], None] = lambda text: None

    def open(self, for_scripts: bool) -> Opened:
        """A script opens the device itself. A card is still opened once beforehand, to say what is wrong with it."""
        self._for_scripts = for_scripts
        if for_scripts and backends.is_emulated(self._settings):
            self._info = backends.backend(self._settings).describe(self._settings)
            return Opened(self._info, ())
        self._card.take()
        try:
            opened = self._start(OPEN_TIMEOUT_S)
            # The software has now run a kernel, so a later probe that fails points at the card.
            if self._card.chip:
                self._probe()
        except CardFailure as failure:
            advice = f"\nIf the card is hung, and nobody else is using it, reset it with: {self._card.reset_line()}"
            raise NoDevice(f"{failure}{advice if self._card.chip and self._can_reset else ''}") from None
        self._info = opened.info
        return opened

    def measure(self, job: Job) -> Iterator[Reply]:
        """If a test takes its process down, the rest get a new one."""
        tests, done = job.point.work, set[str]()
        while True:
            for result in self._results(job):
                done |= {result.test} if result.test else set()
                yield result
            if not (isinstance(tests, Tests) and result.is_cut_short and result.test):
                return
            self.recover()
            job = job._replace(point=replace(job.point, work=replace(tests, done=frozenset(done))))

    def _results(self, job: Job) -> Iterator[Reply]:
        """Of one process."""
        if self._for_scripts:
            self._end_worker()
            self._new_worker(has_terminal=True)
        assert self._worker
        timeout = job.point.options.timeout
        latest, self._is_busy = Checkpoint(not (job.point.options.preflight or self._for_scripts)), True
        try:
            self._worker.send(Order(job, self._settings, self._info))
            while True:
                # Until a script has opened the card, it may be queued behind another process.
                may_be_queued = self._for_scripts and not latest.is_on_device
                patience = timeout + GRACE_S + UNWINDING_S * self._for_scripts
                message = self._worker.receive(
                    patience, self._card.is_shared if may_be_queued else None, self._is_progress
                )
                if isinstance(message, Checkpoint):
                    latest.go_on(message)
                elif message.is_last:
                    break
                else:
                    yield message
        except Died as death:
            hint = " Run pytest with -s to see what it printed last." if latest.test else ""
            message = latest.cut_short("crash", f"{death}{hint}", has_timed_out=False)
        except Overdue:
            message = latest.cut_short(Hang.status, overdue(timeout), has_timed_out=latest.is_on_device)
        self._is_busy = False
        if message.is_cut_short:
            self._kill()
            self._is_hung, self._is_in_doubt = message.has_timed_out, True
        yield message
        if self._for_scripts:
            self._end_worker()

    def _is_progress(self, message: object) -> bool:
        if isinstance(message, Running):
            self.on_progress(message.text)
        return isinstance(message, Running)

    def recover(self) -> None:
        """Makes sure that the device works, and has a worker if it needs one. Raises DeviceLost."""
        if self._card.must_make_way():
            self._end_worker()
            self._card.make_way()
        is_in_doubt, self._is_in_doubt = self._is_in_doubt or self._is_hung, False
        if self._worker or (self._for_scripts and (not is_in_doubt or backends.is_emulated(self._settings))):
            return
        # Whoever had the card meanwhile may have mended it.
        is_still_hung = not self._card.wait_for_others() and self._is_hung
        problem = "it hung" if is_still_hung and self._can_reset else self._restart()
        while problem:
            if not self._can_reset:
                raise DeviceLost(f"{self._name} could not be opened again: {problem}")
            self._is_hung = True
            if self._card.resets >= self._settings.max_resets:
                limit = f"device.max_resets={self._settings.max_resets}"
                raise DeviceLost(f"{self._name} needs a reset, but {limit} is used up. The last problem: {problem}")
            try:
                complaint = self._card.reset(self._log)
            except MustNotReset as reason:
                raise DeviceLost(f"{self._name} needs a reset, but {reason}.") from None
            # tt-smi can fail over another chip after a good reset, and succeed after a bad one.
            if (problem := self._restart()) and complaint:
                problem = f"{complaint}, and then {problem}"
            self._tell(f"{self._name} is not back: {problem}" if problem else f"{self._name} runs kernels again.")
        self._is_hung = False

    def close(self) -> None:
        with closing(self._card):
            self._end_worker()
        if self._is_hung and self._can_reset:
            advice = f"When nobody else is using it, reset it with: {self._card.reset_line()}"
            self._tell(f"{self._name} may be left hung. {advice}")

    def _end_worker(self) -> None:
        """Closes the device but keeps the card, for another process of this run."""
        if self._worker and not self._worker.close(interrupt=self._is_busy):
            self._is_hung = True
        self._worker = None

    def _new_worker(self, has_terminal: bool = False) -> None:
        self._card.wait_for_others()
        self._worker = WorkerProcess(self._log, self._stop, self._card.environment, has_terminal)
        self._card.workers.add(self._worker.pid)

    def _start(self, timeout_s: float) -> Opened:
        self._new_worker()
        opened: Opened = self._ask(Open(self._settings, self._profile), timeout_s, "opening the device")
        return opened

    def _probe(self) -> None:
        doing = "copying one page on the device"
        if (outcome := self._ask(Probe(PROBE_TIMEOUT_S), PROBE_TIMEOUT_S + GRACE_S, doing)).status != "ok":
            self._kill()
            is_the_cards = outcome.status not in (CompileError.status, MachineFailure.status)
            raise (CardFailure if is_the_cards else NoDevice)(f"While {doing}: {outcome.message}")

    def _ask(self, request: Open | Probe, timeout_s: float, doing: str) -> Any:
        assert self._worker
        self._is_busy = True
        try:
            self._worker.send(request)
            answer = self._worker.receive(
                timeout_s, self._card.is_shared if isinstance(request, Open) else None, self._is_progress
            )
        except Died as death:
            self._kill()
            raise (NoDevice if death.by_exception else CardFailure)(f"While {doing}, {death}") from None
        except Overdue:
            self._kill()
            raise CardFailure(f"{doing.capitalize()} took over {timeout_s:g} seconds. See {self._log}.") from None
        self._is_busy = False
        return answer

    def _restart(self) -> str | None:
        """What is wrong with the card, unless a new worker has opened it and, if it can be reset, run a kernel."""
        try:
            if self._start(PROBE_TIMEOUT_S).info != self._info:
                raise NoDevice("it no longer has the grid or the version that it had")
            if self._can_reset:
                self._probe()
        except CardFailure as failure:
            self._kill()
            return str(failure)
        except NoDevice as error:
            self._kill()
            self._is_hung = False
            raise DeviceLost(f"{self._name} could not be opened again, and a reset would not help: {error}") from None
        return None

    def _kill(self) -> None:
        if self._worker:
            self._worker.kill()
        self._worker = None
