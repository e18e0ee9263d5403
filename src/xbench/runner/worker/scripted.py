"""The process of one script, or of one session of pytest. It has the user's folder, input and output."""

import os
import shlex
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from xbench.config.point import Script, Tests
from xbench.errors import ExperimentError, PointFailure
from xbench.experiment.planning.plan import Plan
from xbench.experiment.schema import values
from xbench.experiment.verifying.metrics import work_out_metrics
from xbench.inputs.reads import Reads
from xbench.inputs.watcher import Watcher
from xbench.measuring.outcome import Outcome
from xbench.runner.today import tree_of
from xbench.runner.worker.messages import Checkpoint, Order, Reply
from xbench.runner.worker.method import method_of, watch
from xbench.scripts.choosing import chosen_ttnn
from xbench.scripts.recorder import Recorder
from xbench.scripts.run import Row, ScriptRun
from xbench.scripts.running import NO_LAUNCH, run_script
from xbench.scripts.standing_in import seed_generators, stand_in
from xbench.terminal import say

# Never closed: what a script leaves to atexit and to destructors still needs its ttnn.
_until_exit = ExitStack()


class Scripted:
    def __init__(self, order: Order, send: Callable[[Reply | Checkpoint], object]) -> None:
        self._order, self._send, self._job = order, send, order.job
        point, work = order.job.point, order.job.point.work
        self._watcher, self._announced = Watcher(), Reads()
        self._has_launched = False
        # So that the files of a second process do not take the names of the first one's.
        method = method_of(self._job, send, f"-{len(work.done)}" if isinstance(work, Tests) and work.done else "")
        self._recorder = Recorder(
            method, point.options.preflight, point.options.run.expect, self._watcher, self._announce
        )

    def run(self) -> None:
        job, work = self._job, self._job.point.work
        sys.path[:] = work.python_path if isinstance(work, Tests) else sys.path[1:]
        # While `ttnn` is still the installed one, and before a mirror is entered.
        self._tree = tree_of(replace(job.point, device=self._order.settings))
        watch(self._watcher, job)
        if job.mirror:
            job.mirror.enter()
        self._watcher.start()
        self._plan = job.plan(self._order.info)
        if isinstance(work, Tests):
            return self._run_tests(work)
        try:
            script = self._script(self._plan)
        except (ExperimentError, PointFailure) as error:
            self._send(Reply([Outcome().fail(error)], self._reads(self._watcher.reads)))
            return
        self._stand_in(script.path)
        self._finish(run_script(script.path, script.args, self._recorder), is_last=True)

    def _script(self, plan: Plan) -> Script:
        if isinstance(work := self._job.point.work, Script):
            return replace(work, path=self._job.mirror.inside(work.path)) if self._job.mirror else work
        plan.check_requirements()
        assert plan.sections.script
        written = plan.scope.read(plan.sections.script.path, "script.path", values.text)
        return Script(
            self._job.where_it_lies(written), plan.scope.read(plan.sections.script.args, "script.args", _words)
        )

    def _run_tests(self, tests: Tests) -> None:
        from xbench.scripts.testing import Runs

        def finish(run: ScriptRun, has_failed: bool) -> None:
            # A pass with no launch is worth a row only to clear the failure that the round holds.
            is_stored = run.rows or has_failed or (run.columns["xb_test"], run.test) in self._job.filed.failed_before
            self._has_launched |= bool(run.rows)
            self._finish(run, is_last=False) if is_stored else self._send(Reply([], test=_test(run), is_last=False))

        def command(words: Sequence[str]) -> str:
            return f"{self._job.filed.command} {shlex.join(words)}"

        self._stand_in(Path.cwd())
        status = Runs(self._recorder, tests.done, self._job.point.options.seed, finish, command).run(tests.args)
        if not (self._has_launched or tests.done):
            say(f"The tests {NO_LAUNCH}")
        self._send(Reply([], pytest_status=status))

    def _stand_in(self, script: Path) -> None:
        order, options = self._order, self._job.point.options
        _until_exit.enter_context(
            stand_in(
                script,
                self._tree,
                order.settings,
                order.job.filed.run.logs,
                options.prof,
                self._recorder,
                chosen_ttnn(order.settings, options.run.ttnn),
            )
        )
        seed_generators(options.seed)

    def _announce(self, run: ScriptRun, row: Row | None) -> None:
        files = (run.reads.files | self._watcher.modules).items() - self._announced.files.items()
        generated = run.reads.generated.items() - self._announced.generated.items() if row else ()
        news = Reads({path: read for path, read in files if read.kind != "data"}, generated=dict(generated))
        self._announced.add(news)
        self._announced.generated = self._announced.generated if row else {}
        begun, launching = (None, [run.described(row)]) if row else (run.described(), [])
        self._send(Checkpoint(not self._recorder.limit.may_be_queued, begun, launching, news, _test(run)))

    def _finish(self, run: ScriptRun, is_last: bool) -> None:
        recorder = self._recorder
        recorder.catch_up()
        run.conclude(recorder.expect)
        outcomes, has_struck = run.outcomes(), recorder.limit.has_struck_the_device
        if is_last:
            recorder.limit.stop()
        for outcome in (each for each in outcomes if each.status == "ok" and run.rows):
            scope = self._plan.scope.within({"program": outcome.parameters["program"]})
            try:
                time_us = outcome.times.usable_us if outcome.times else None
                outcome.metrics = work_out_metrics(scope, time_us, outcome.counters, outcome.note)
            except (ExperimentError, PointFailure) as error:
                outcome.fail(error)
        sys.stdout.flush()
        ending = (is_last or has_struck, has_struck, has_struck, int(has_struck))
        self._send(Reply(outcomes, self._reads(run.reads), _test(run), *ending))
        if has_struck:  # the device may be hung, and then closing it would be too
            os._exit(1)

    def _reads(self, own: Reads) -> Reads:
        return replace(own, files=own.files | self._watcher.modules)


def _test(run: ScriptRun) -> str | None:
    """As pytest names it, if the run is that of one test."""
    return node if "::" in (node := run.columns.get("xb_test", "")) else None


def _words(value: Any) -> tuple[str, ...]:
    """Text is split as a shell would. A list's items are one word each, and nested lists are spliced flat."""
    return tuple(shlex.split(value) if isinstance(value, str) else _flat(values.plain(value)))


def _flat(value: Any) -> list[str]:
    if isinstance(value, dict) or value is None:
        raise ValueError(f"an argument is a number or text, not {value}.")
    return [word for item in value for word in _flat(item)] if isinstance(value, list | tuple) else [str(value)]
