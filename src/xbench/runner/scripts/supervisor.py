"""Running scripts on one device. A script opens the device itself, so no worker may hold it meanwhile."""

import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from xbench import backends
from xbench.config.point import Point
from xbench.devices.base import TimingRequest
from xbench.devices.settings import DeviceSettings
from xbench.errors import ExperimentError, Hang, PointFailure
from xbench.hardware.device_info import DeviceInfo
from xbench.results.files import writing_to
from xbench.results.snapshots import read_snapshot
from xbench.runner.scripts.mirror import as_outside, mirrored
from xbench.runner.scripts.outcomes import NO_LAUNCH, outcomes_of
from xbench.runner.scripts.points import ScriptPoint, Tests
from xbench.runner.scripts.sources import command_line
from xbench.runner.supervision.supervisor import GRACE_S, DeviceLost, Supervisor
from xbench.runner.worker.early import script_process, started_early
from xbench.runner.worker.messages import Opened, Outcome
from xbench.runner.worker.process import Died, Overdue, Stopped
from xbench.scripts.messages import Finished, Launched, Order, Trial

# A script that is out of time still has its stack to unwind and its traceback to print.
UNWINDING_S = 4.0


class ScriptSupervisor:
    def __init__(
        self, settings: DeviceSettings, profile: bool, log: Path, stop: threading.Event, tell: Callable[[str], None]
    ) -> None:
        self._settings, self._logs, self._stop, self._tell = settings, log.parent, stop, tell
        self._keeper = Supervisor(settings, profile, log, stop, tell)
        self._info = backends.backend(settings).describe(settings)
        self._is_hung = self._is_in_doubt = False

    def open(self, is_wanted: Callable[[], bool] = lambda: True) -> Opened:
        """A real device is opened once beforehand, which takes its lock and says what is wrong with it, if anything."""
        with writing_to(self._logs):
            self._logs.mkdir(parents=True, exist_ok=True)
        if self._is_emulated:
            return Opened(self._info, ())
        opened = self._keeper.open(is_wanted)
        self._keeper.end_worker()
        self._info = opened.info
        return opened

    def measure(self, point: Point) -> list[Outcome]:
        if not (isinstance(point, ScriptPoint) and point.stored):
            return self._measure(point, None)
        snapshots = (read_snapshot(self._outputs, digest) for digest in set(point.stored.values()))
        with mirrored(point.roots[0], {name: text for files in snapshots for name, text in files.items()}) as mirror:
            return self._measure(point, mirror)

    def _measure(self, point: Point, mirror: Path | None) -> list[Outcome]:
        try:
            order = self._order(point, mirror)
        except ExperimentError as error:
            return [Outcome.of_mistake(error)]
        except PointFailure as failure:
            return [Outcome(failure.status, str(failure))]
        trials = self._run_tests(order, point) if isinstance(point, Tests) else self._run(order)[0]
        trials = [as_outside(mirror, trial) for trial in trials] if mirror else trials
        outcomes = [outcome for trial in trials for outcome in outcomes_of(trial, point, self._info, self._outputs)]
        if outcomes:
            outcomes[-1].stands_for_the_point = True
        return outcomes

    def recover(self, info: DeviceInfo) -> None:
        is_hung, is_in_doubt = self._is_hung, self._is_in_doubt
        self._is_hung = self._is_in_doubt = False
        self._keeper.make_way()
        if (is_hung or is_in_doubt) and not self._is_emulated:
            self._keeper.recover(info, hung=is_hung)
            self._keeper.end_worker()

    def close(self) -> None:
        self._keeper.close(hung=self._is_hung)

    @property
    def _is_emulated(self) -> bool:
        return self._info.times == "modelled"

    @property
    def _outputs(self) -> Path:
        return self._logs.parents[1]

    def _order(self, point: Point, mirror: Path | None) -> Order:
        options = point.options
        stem = self._logs / f"point-{point.index}"
        request = TimingRequest(options.reps, options.run.budget, options.prof, stem, what_if_s=options.timeout / 4)
        order = Order(None, (), self._settings, request, options.seed, options.time, options.preflight, options.timeout)
        order = replace(order, shake_seeds=options.run.shake_seeds, mirror=mirror)
        if isinstance(point, Tests):
            return replace(order, args=point.args, python_path=point.python_path)
        plan = point.plan(self._info)
        plan.check_requirements()
        script, args = command_line(point, plan, mirror)
        return replace(order, script=script, args=args)

    def _run_tests(self, order: Order, tests: Tests) -> list[Trial]:
        """The tests that launched something. If one takes the process down, the rest get a new one."""
        trials: list[Trial] = []
        while True:
            more, exit_status = self._run(replace(order, tests_done=frozenset(each.test or "" for each in trials)))
            trials += more
            tests.on_exit(1 if exit_status is None else exit_status)
            if exit_status is not None or self._stop.is_set():
                break
            self._tell(f"\n{more[-1].test or 'pytest'}: {more[-1].message}")
            if more[-1].test is None or not self._is_back():
                break
            # So that the files of the next programs do not take the names of earlier ones.
            stem = order.request.file_stem
            order = replace(order, request=replace(order.request, file_stem=stem.with_name(f"{stem.name}-again")))
        if not (launching := [trial for trial in trials if trial.programs]):
            self._tell(f"The tests {NO_LAUNCH}")
        return launching

    def _is_back(self) -> bool:
        try:
            self.recover(self._info)
        except DeviceLost as loss:
            self._tell(str(loss))
            return False
        return True

    def _run(self, order: Order) -> tuple[list[Trial], int | None]:
        """The trials of one process, and its exit status if it came to its own end."""
        how = self._stop, self._keeper.environment
        process = started_early(script_process, *how) or script_process(*how)
        trials: list[Trial] = []
        current = Trial(order.script or Path("pytest"))
        try:
            process.send(order)
            while not isinstance(message := process.receive(order.timeout_s + GRACE_S + UNWINDING_S), Finished):
                if isinstance(message, Launched):
                    current.programs[message.number :] = [message]
                elif message.status is None:
                    current = message
                else:
                    trials.append(message)
                    current = Trial(current.file)
                    if message.timed_out and not self._is_emulated:
                        self._is_hung = True
                        return trials, None
            self._is_hung = not process.close()
            return trials, message.exit_status
        except Overdue:
            self._is_hung = True
            trials.append(replace(current, status=Hang.status, message=order.overdue))
        except Died as death:
            self._is_in_doubt = True
            message = str(death).replace("worker", "test's process" if current.test else "script", 1)
            hint = " Run pytest with -s to see what it printed last." if current.test else ""
            trials.append(replace(current, status="crash", message=message + hint))
        except Stopped:
            self._is_hung = not process.close(interrupt=True)
            if not trials:
                raise
        finally:
            process.kill()
        return trials, None
