"""One worker for each chip, all fed from one queue. A thread waits on each, and stores a row before it takes more."""

import os
import socket
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from typing import Any, NamedTuple

from xbench import backends
from xbench.analysis.rows import FAILURES
from xbench.config.point import Point
from xbench.devices.settings import DeviceSettings
from xbench.experiment.names import SCRIPT
from xbench.hardware.device_info import DeviceInfo
from xbench.results.store import RowWriter
from xbench.runner.progress import Progress
from xbench.runner.resume import EarlierRows
from xbench.runner.rows import Row, Run, blank_row, filled_row, with_final_parameters
from xbench.runner.supervision.supervisor import DeviceLost, Supervisor
from xbench.runner.tally import Tally
from xbench.runner.worker.messages import Outcome
from xbench.runner.worker.process import Stopped
from xbench.terminal import say


class Opening(NamedTuple):
    """All that decides how a device is opened. Points that agree on it share their workers."""

    device: DeviceSettings
    profile: bool
    for_script: bool

    @classmethod
    def of(cls, point: Point) -> "Opening":
        return cls(point.device, point.options.prof, SCRIPT in point.sections)


class Pool:
    def __init__(
        self, run: Run, writer: RowWriter, tally: Tally, progress: Progress, earlier: EarlierRows | None
    ) -> None:
        self._run, self._writer, self._tally, self._progress, self._earlier = run, writer, tally, progress, earlier
        self._lock = threading.RLock()
        self._stop = threading.Event()
        self.has_failed_fast = False

    def drain(
        self,
        points: Iterator[Point],
        opening: Opening,
        on_row: Callable[[Point, Row], None] = lambda point, row: None,
        spread: int = 1,
        supervisor: Callable[..., Any] = Supervisor,
    ) -> None:
        """Returns when every point has a row, or at the first failure if `run.fail_fast` is set.

        `spread` workers share each device, which only an emulator allows. Scripts have a `supervisor` of their own.
        """
        settings, choice = backends.resolve(opening.device)
        if choice:
            self._progress.once(choice)
        self._points, self._opening, self._on_row = points, opening, on_row
        self._new_supervisor = supervisor
        self._is_drained = False
        self._errors: list[BaseException] = []
        self._lost: tuple[DeviceSettings, DeviceInfo, str] | None = None

        # Not Thread.join, which Ctrl-C can leave believing that a live thread has ended.
        workers = backends.one_for_each_worker(settings) * spread
        ended = [threading.Event() for _ in workers]
        for number, (one, event) in enumerate(zip(workers, ended, strict=True)):
            threading.Thread(target=self._work, args=(one, number, event), daemon=True).start()
        try:
            for event in ended:
                event.wait()
        except BaseException:
            self._stop.set()
            for event in ended:
                event.wait()
            raise
        if self._errors:
            raise self._errors[0]
        if self._lost:
            lost_settings, info, reason = self._lost
            while taken := self._next(lost_settings, info):
                self._record(*taken[:2], [Outcome("not_run", reason)])

    def _work(self, settings: DeviceSettings, number: int, ended: threading.Event) -> None:
        log = self._run.logs / f"worker-{socket.gethostname()}-{os.getpid()}-{number}.log"
        try:
            with closing(self._new_supervisor(settings, self._opening.profile, log, self._stop, say)) as supervisor:
                self._serve(supervisor, settings)
        except Stopped:
            pass
        except BaseException as error:
            self._errors.append(error)
            self._stop.set()
        finally:
            ended.set()

    def _serve(self, supervisor: Supervisor, settings: DeviceSettings) -> None:
        opened = supervisor.open(lambda: not self._is_drained)
        for warning in opened.warnings:
            self._progress.once(f"warning: {warning}")
        try:
            while taken := self._next(settings, opened.info):
                point, blank, early = taken
                measured = early or supervisor.measure(point)
                self._record(point, blank, measured if isinstance(measured, list) else [measured])
                # Also after the last point, so that the card is not left hung for the next user.
                supervisor.recover(opened.info)
        except DeviceLost as loss:
            say(str(loss))
            self._lost = settings, opened.info, str(loss)

    def _next(self, settings: DeviceSettings, info: DeviceInfo) -> tuple[Point, Row, Outcome | None] | None:
        """A point that has no row yet, the start of its row, and its outcome if that is already plain."""
        with self._lock:
            while not (self._stop.is_set() or self.has_failed_fast) and (given := next(self._points, None)):
                point, early = with_final_parameters(given, info)
                blank = blank_row(point, self._run, settings, info)
                if not (self._earlier and (row := self._earlier.claim(blank))):
                    return point, blank, early
                self._tally.earlier[row["status"]] += 1
                self._on_row(point, row)
                self._progress.update()
            self._is_drained = True
            return None

    def _record(self, point: Point, blank: Row, outcomes: Sequence[Outcome]) -> None:
        with self._lock:
            self._tally.total += len(outcomes) - 1
            for outcome in outcomes:
                row = filled_row(blank, point, outcome, self._run.outputs)
                self._writer.append(row)
                self._tally.add(row)
                self._tally.has_experiment_error |= outcome.is_experiment_error
                self._progress.row(row)
                self.has_failed_fast |= outcome.status in FAILURES and point.options.run.fail_fast
                self._on_row(point, row)
