"""Keeping one device at work: a new worker after a crash, and a reset after a hang."""

import shlex
import threading
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from xbench import backends
from xbench.config.point import Point
from xbench.devices import tt_smi
from xbench.devices.cards import CardFailure
from xbench.devices.settings import DeviceSettings
from xbench.errors import CompileError, MachineFailure, NoDevice
from xbench.hardware.device_info import DeviceInfo
from xbench.runner.supervision.locks import Board, KeepWaiting, Lock
from xbench.runner.supervision.reset import run_reset
from xbench.runner.worker.early import started_early, worker_without_log
from xbench.runner.worker.messages import Open, Opened, Outcome, Probe, Rehearsed
from xbench.runner.worker.process import POLL_S, Died, Overdue, WorkerProcess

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
        # Named once: numbers shift when a hung card drops off the bus.
        self._chip = backends.chip(settings)
        self.environment = tt_smi.seeing_only(self._chip)
        self._can_reset = bool(tt_smi.reset_template(settings))
        self._resets = 0
        self._locks = ExitStack()
        self._board: Board | None = None
        self._worker: WorkerProcess | None = None
        self._is_hung = False
        self._is_busy = False

    def open(self, is_wanted: Callable[[], bool] = lambda: True) -> Opened:
        """Waits for the card for as long as it is wanted, and holds it until `close`."""
        if self._chip:
            waiting = self._waiting(f"for card {self._chip.address}, which another xbench process is using")
            lock = self._locks.enter_context(closing(Lock(f"card-{self._chip.address}")))
            lock.take(lambda: waiting() and is_wanted())
            self._board = self._locks.enter_context(closing(Board(self._chip.board)))
            self._enter_board()
        try:
            opened = self._start(OPEN_TIMEOUT_S)
            # The software has now run a kernel, so a later probe that fails points at the card.
            if self._chip:
                self._probe()
        except CardFailure as failure:
            advice = (
                f"\nIf the card is hung, reset it with: {self._reset_line()}" if self._chip and self._can_reset else ""
            )
            raise NoDevice(f"{failure}{advice}") from None
        return opened

    def measure(self, point: Point) -> Outcome:
        assert self._worker
        on_device = not point.options.preflight
        self._is_busy = True
        try:
            self._worker.send(point)
            while isinstance(outcome := self._worker.receive(point.options.timeout + GRACE_S), Rehearsed):
                on_device = True
        except Died as death:
            outcome = Outcome("crash", str(death))
        except Overdue:
            outcome = Outcome("hang", f"not finished after timeout={point.options.timeout:g} seconds", timed_out=True)
        self._is_busy = False
        if outcome.timed_out or outcome.status == "crash":
            self._kill()
            self._is_hung = outcome.timed_out and on_device
        return outcome

    def recover(self, info: DeviceInfo, hung: bool = False) -> None:
        """Makes sure that there is a worker, on a device that works. Raises DeviceLost.

        `hung` says that another process of this run has left the device so.
        """
        self._is_hung |= hung
        self.make_way()
        if self._worker:
            return
        problem = "it hung" if self._is_hung and self._can_reset else self._restart(info)
        while problem:
            if not self._can_reset:
                raise DeviceLost(f"{self._name} could not be opened again: {problem}")
            self._is_hung = True
            if self._resets >= self._settings.max_resets:
                limit = f"device.max_resets={self._settings.max_resets}"
                raise DeviceLost(f"{self._name} needs a reset, but {limit} is used up. The last problem: {problem}")
            complaint = self._reset()
            # tt-smi can fail over another chip after a good reset, and succeed after a bad one.
            if (problem := self._restart(info)) and complaint:
                problem = f"{complaint}, and then {problem}"
            self._tell(f"{self._name} is not back: {problem}" if problem else f"{self._name} runs kernels again.")
        self._is_hung = False

    def make_way(self) -> None:
        """Pauses, with the device closed, if another chip on the board is waiting for a reset."""
        if self._board and self._board.is_to_be_reset():
            self.end_worker()
            self._board.leave()
            self._enter_board()

    def end_worker(self) -> None:
        """Closes the device but keeps the card, for another process of this run. `recover` opens it again."""
        if self._worker and not self._worker.close(interrupt=self._is_busy):
            self._is_hung = True
        self._worker = None

    def close(self, hung: bool = False) -> None:
        self._is_hung |= hung
        with self._locks:
            self.end_worker()
        if self._is_hung and self._can_reset:
            self._tell(f"{self._name} may be left hung. Reset it with: {self._reset_line()}")

    def _reset(self) -> str | None:
        """Gives what the command complained of, if anything."""
        try:
            if self._board:
                self._board.clear(self._waiting(f"for the other chips on {self._name.lower()}'s board to pause"))
            if self._chip and self._settings.reset is None and (reason := tt_smi.bystander(self._chip)):
                raise DeviceLost(f"{self._name} needs a reset, but {reason}. Set device.reset to allow that.")
            with closing(Lock("reset")) as turn:
                turn.take(self._waiting("for another reset to end"))
                command = tt_smi.reset_command(self._settings, self._chip)
                self._resets += 1
                self._tell(f"{self._name}: reset {self._resets} of {self._settings.max_resets}: {shlex.join(command)}")
                complaint = run_reset(command, self.environment, self._settings.reset_timeout, self._log, self._stop)
        finally:
            if self._board:
                self._board.leave()
        self._enter_board()
        return complaint

    def _reset_line(self) -> str:
        return shlex.join(tt_smi.reset_command(self._settings, self._chip))

    def _enter_board(self) -> None:
        if self._board:
            self._board.enter(self._waiting(f"for a reset on {self._name.lower()}'s board"))

    def _waiting(self, what_for: str) -> KeepWaiting:
        unsaid = [f"Waiting {what_for}."]

        def keep_waiting() -> bool:
            if unsaid:
                self._tell(unsaid.pop())
            return not self._stop.wait(POLL_S)

        return keep_waiting

    def _start(self, timeout_s: float) -> Opened:
        early = started_early(worker_without_log, self._stop, self.environment)
        self._worker = early or WorkerProcess(self._log, self._stop, self.environment)
        self._worker.take_log(self._log)
        opened: Opened = self._ask(Open(self._settings, self._profile, self._log), timeout_s, "opening the device")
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
            answer = self._worker.receive(timeout_s)
        except Died as death:
            self._kill()
            raise (NoDevice if death.by_exception else CardFailure)(f"While {doing}, {death}") from None
        except Overdue:
            self._kill()
            raise CardFailure(f"{doing.capitalize()} took over {timeout_s:g} seconds. See {self._log}.") from None
        self._is_busy = False
        return answer

    def _restart(self, info: DeviceInfo) -> str | None:
        """What is wrong with the card, unless a new worker has opened it and, if it can be reset, run a kernel."""
        try:
            if self._start(PROBE_TIMEOUT_S).info != info:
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
