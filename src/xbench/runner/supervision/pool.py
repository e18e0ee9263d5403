"""One worker for each chip, all fed from one queue. A thread waits on each, and stores a row before it takes more."""

import os
import socket
import threading
from collections.abc import Callable, Iterator
from typing import Any

from xbench import backends
from xbench.devices.settings import DeviceSettings
from xbench.hardware.device_info import DeviceInfo
from xbench.results.columns import FAILURES
from xbench.results.store import RowWriter
from xbench.runner.progress import Progress
from xbench.runner.resume import EarlierRows
from xbench.runner.supervision.card_lock import holding_card
from xbench.runner.supervision.supervisor import DeviceLost, Supervisor
from xbench.runner.tally import Tally
from xbench.runner.tasks import Attempt, Run, Task
from xbench.runner.worker.messages import Outcome
from xbench.runner.worker.process import POLL_S, Stopped
from xbench.terminal import say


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
        tasks: Iterator[Task],
        given: DeviceSettings,
        profile: bool,
        on_row: Callable[[Task, dict[str, Any]], None] = lambda task, row: None,
    ) -> None:
        """Returns when every task has a row, or at the first failure if `run.fail_fast` is set."""
        settings, choice = backends.resolve(given)
        if choice:
            self._progress.once(choice)
        self._tasks, self._on_row = tasks, on_row
        self._is_drained = False
        self._errors: list[BaseException] = []
        self._lost: tuple[DeviceSettings, DeviceInfo, str] | None = None

        # Not Thread.join, which Ctrl-C can leave believing that a live thread has ended.
        ended = [threading.Event() for _ in backends.one_for_each_worker(settings)]
        for one, event in zip(backends.one_for_each_worker(settings), ended, strict=True):
            threading.Thread(target=self._work, args=(one, profile, event), daemon=True).start()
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
            while attempt := self._next(lost_settings, info):
                self._record(attempt, Outcome("not_run", reason))

    def _work(self, settings: DeviceSettings, profile: bool, ended: threading.Event) -> None:
        card = backends.card_name(settings)

        def keep_waiting() -> bool:
            self._progress.once(f"Waiting for card {card}, which another xbench process is using.")
            return not self._stop.wait(POLL_S) and not self._is_drained

        try:
            with holding_card(card, keep_waiting):
                log = self._run.logs / f"worker-{socket.gethostname()}-{os.getpid()}-{settings.id[0]}.log"
                supervisor = Supervisor(settings, profile, log, self._stop, say)
                try:
                    self._serve(supervisor, settings)
                finally:
                    supervisor.close()
        except Stopped:
            pass
        except BaseException as error:
            self._errors.append(error)
            self._stop.set()
        finally:
            ended.set()

    def _serve(self, supervisor: Supervisor, settings: DeviceSettings) -> None:
        opened = supervisor.open()
        for warning in opened.warnings:
            self._progress.once(f"warning: {warning}")
        try:
            while attempt := self._next(settings, opened.info):
                self._record(attempt, attempt.early_outcome or supervisor.measure(attempt.job()))
                # Also after the last point, so that the card is not left hung for the next user.
                supervisor.recover(opened.info)
        except DeviceLost as loss:
            say(str(loss))
            self._lost = settings, opened.info, str(loss)

    def _next(self, settings: DeviceSettings, info: DeviceInfo) -> Attempt | None:
        with self._lock:
            while not (self._stop.is_set() or self.has_failed_fast) and (task := next(self._tasks, None)):
                attempt = Attempt(task, self._run, settings, info)
                if not (self._earlier and (row := self._earlier.claim(attempt.key))):
                    return attempt
                self._tally.earlier[row["status"]] += 1
                self._on_row(task, row)
                self._progress.update()
            self._is_drained = True
            return None

    def _record(self, attempt: Attempt, outcome: Outcome) -> None:
        with self._lock:
            row = attempt.row(outcome)
            self._writer.append(row)
            self._tally.add(row)
            self._tally.has_experiment_error |= outcome.is_experiment_error
            self._progress.row(row)
            self._on_row(attempt.task, row)
            self.has_failed_fast |= outcome.status in FAILURES and attempt.task.config.options.run.fail_fast
