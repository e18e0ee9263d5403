"""One worker for each chip, all fed from one queue. A thread waits on each, and stores a row before it takes more."""

import os
import socket
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from typing import NamedTuple

from xbench import backends
from xbench.analysis.rows import FAILURES
from xbench.config.point import Point
from xbench.devices.settings import DeviceSettings
from xbench.hardware.device_info import DeviceInfo
from xbench.measuring.outcome import Outcome
from xbench.results.store import RowWriter
from xbench.runner.jobs import Job, Run
from xbench.runner.keeping import Keeper, NotAsStored
from xbench.runner.progress import Progress
from xbench.runner.resume import EarlierRows
from xbench.runner.rows import Row, blank_row, filled_row, with_final_parameters
from xbench.runner.supervision.supervisor import DeviceLost, Supervisor
from xbench.runner.tally import Tally
from xbench.runner.worker.messages import Reply
from xbench.runner.worker.process import Stopped
from xbench.scripts.choosing import announcement
from xbench.terminal import say


class Opening(NamedTuple):
    """All that decides how a device is opened. Points that agree on it share their workers."""

    device: DeviceSettings
    profile: bool
    for_script: bool

    @classmethod
    def of(cls, point: Point) -> "Opening":
        return cls(point.device, point.options.prof, point.is_script)


class Pool:
    def __init__(
        self, run: Run, writer: RowWriter, tally: Tally, progress: Progress, earlier: EarlierRows | None
    ) -> None:
        self._run, self._writer, self._tally, self._progress, self._earlier = run, writer, tally, progress, earlier
        self._keeper = Keeper(run)
        self._lock = threading.RLock()
        self._stop = threading.Event()
        self.has_failed_fast = False

    def drain(
        self,
        jobs: Iterator[Job],
        opening: Opening,
        spread: int = 1,
        on_row: Callable[[Job, Row], None] = lambda job, row: None,
    ) -> None:
        """Returns when every point has a row, or at the first failure if `run.fail_fast` is set.

        `spread` workers share each device, which only an emulator allows.
        """
        settings, choice = backends.resolve(opening.device)
        if choice:
            self._progress.once(choice)
        self._jobs, self._opening, self._on_row = jobs, opening, on_row
        self._peeked: Job | None = None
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
                self._record(*taken[:2], [Reply([Outcome("not_run", reason)])])

    def _work(self, settings: DeviceSettings, number: int, ended: threading.Event) -> None:
        log = self._run.logs / f"worker-{socket.gethostname()}-{os.getpid()}-{number}.log"
        try:
            supervisor = Supervisor(settings, self._opening.profile, log, self._stop, say, self._has_work)
            with closing(supervisor):
                self._serve(supervisor, settings)
        except Stopped:
            pass
        except BaseException as error:
            self._errors.append(error)
            self._stop.set()
        finally:
            ended.set()

    def _serve(self, supervisor: Supervisor, settings: DeviceSettings) -> None:
        opened = supervisor.open(self._opening.for_script)
        for warning in opened.warnings:
            self._progress.once(f"warning: {warning}")
        try:
            while taken := self._next(settings, opened.info):
                job, blank, early = taken
                supervisor.on_progress = partial(self._progress.running, blank)
                self._record(job, blank, [Reply([early])] if early else supervisor.measure(job))
                # Also after the last point, so that the card is not left hung for the next user.
                supervisor.recover()
        except DeviceLost as loss:
            say(str(loss))
            self._lost = settings, opened.info, str(loss)

    def _has_work(self) -> bool:
        with self._lock:
            if self._stop.is_set() or self.has_failed_fast:
                return False
            self._peeked = self._peeked or next(self._jobs, None)
            return self._peeked is not None

    def _next(self, settings: DeviceSettings, info: DeviceInfo) -> tuple[Job, Row, Outcome | None] | None:
        """A point that has no row yet, the start of its row, and its outcome if that is already plain."""
        with self._lock:
            while self._has_work() and (given := self._peeked):
                self._peeked = None
                job, early = with_final_parameters(given, info)
                blank = blank_row(job, settings, info)
                if blank["xb_ttnn"] and backends.is_emulated(settings):
                    self._progress.once(announcement(blank["xb_ttnn"], job.point.options.run.ttnn))
                if not (self._earlier and (row := self._earlier.claim(job, blank))):
                    return job, blank, early
                self._tally.earlier[row["status"]] += 1
                self._on_row(job, row)
                self._count_a_point()
            return None

    def _record(self, job: Job, blank: Row, results: Iterable[Reply]) -> None:
        """Each result is stored as it comes, so that a kill loses only the test that is running."""
        for result in results:
            with self._lock:
                self._tally.pytest_status = self._tally.pytest_status or result.pytest_status
                try:
                    if result.outcomes:
                        self._store(job, blank, result)
                except NotAsStored as reason:
                    self._progress.once(f"Left out of round {job.filed.round.label}: {reason}.")
                    self._tally.left_out += 1
        with self._lock:
            self._count_a_point()

    def _store(self, job: Job, blank: Row, result: Reply) -> None:
        first = result.outcomes[0]
        setting = first.parameters.get("test"), first.columns.get("xb_script"), blank["arch"], blank["device_grid"]
        inputs, source_digest, round = self._keeper.keep(job, result.reads, setting)
        blank = blank | {"source_digest": source_digest, "round": round.name, "xb_round_id": round.id}
        rows = [filled_row(blank, job, outcome, inputs) for outcome in result.outcomes]
        self._writer.append(*rows)
        self._progress.rows(rows)
        for row, outcome in zip(rows, result.outcomes, strict=True):
            self._tally.add(row)
            self._tally.has_experiment_error |= outcome.is_experiment_error
            self.has_failed_fast |= outcome.status in FAILURES and job.point.options.run.fail_fast
            self._on_row(job, row)

    def _count_a_point(self) -> None:
        self._tally.done += 1
        self._progress.update()
