"""Runs pytest in this process. Each test is a run, and so is what a shared fixture or a file's import launches."""

import os
import sys
from collections.abc import Callable, Collection, Generator, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest
from _pytest.assertion.rewrite import AssertionRewritingHook, rewrite_asserts

from xbench.digests import digest_of
from xbench.errors import Invalid, Mismatch, Skip
from xbench.findings import LAUNCHED
from xbench.inputs.watcher import is_users
from xbench.paths import shown
from xbench.scripts.failures import is_reported, verdict
from xbench.scripts.fixtures import Fixtures
from xbench.scripts.recorder import Recorder
from xbench.scripts.run import ScriptRun
from xbench.scripts.standing_in import seed_generators

PLUGIN_NAME = "xbench-runs"
# These choose tests by how earlier sessions went.
_BY_HISTORY = ("--lf", "--last-failed", "--sw", "--stepwise", "--sw-skip", "--stepwise-skip")
Wrapping = Generator[None, Any, None]


@dataclass
class Runs:
    """`finish` gets each run that is over and whether pytest counts it as failed, with the words that run it again."""

    recorder: Recorder
    done: Collection[str]
    seed: int
    finish: Callable[[ScriptRun, bool], None]
    command: Callable[[Sequence[str]], str]

    __name__ = PLUGIN_NAME

    def __post_init__(self) -> None:
        self._session = ScriptRun(Path("pytest"), reads=self.recorder.watcher.reads)
        self._shared: dict[object, ScriptRun] = {}
        self._options: list[str] = []
        self._has_failed = False

    def run(self, args: Sequence[str]) -> int:
        watcher, execute = self.recorder.watcher, AssertionRewritingHook.exec_module

        def load(hook: AssertionRewritingHook, module: ModuleType) -> None:
            if not is_users(file := str(module.__file__)):
                return execute(hook, module)
            exec(watcher.load(file, lambda tree, text: rewrite_asserts(tree, text, file, hook.config)), vars(module))

        AssertionRewritingHook.exec_module = load  # type: ignore[method-assign, assignment]
        sys.argv = ["pytest", *args]
        self.recorder.switch_to(self._session)
        # xbench has imported packages that are plugins too.
        quiet = ["-W", "ignore:Module already imported:pytest.PytestAssertRewriteWarning"]
        return int(pytest.main([*quiet, *args], plugins=[self, Fixtures()]))

    @pytest.hookimpl(tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> None:
        self._pytests_options = set(vars(early_config.known_args_namespace))

    @pytest.hookimpl(tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> None:
        if config.getoption("numprocesses", None):
            raise pytest.UsageError("--xbench runs the tests in one process. Leave out -n.")
        own = {name: value for name, value in vars(config.option).items() if name not in self._pytests_options}
        self._session.reads.arguments = digest_of(sorted(own.items()))
        words = list(zip(["", *sys.argv[1:]], sys.argv[1:], strict=False))
        left_out = (*config.option.file_or_dir, *_BY_HISTORY)
        self._options = [w for before, w in words if not w.startswith("--xbench") and before != "--xbench-set"]
        self._options = [word for word in self._options if word not in left_out]

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Wrapping:
        if not isinstance(collector, pytest.Module):
            yield
            return
        run = self._begin(collector.path, None, "")
        with self.recorder.listening():
            report = (yield).get_result()
        if report.failed:
            run.fail(Invalid.status, f"pytest cannot collect it: {report.longreprtext.splitlines()[-1].lstrip('E ')}")
        self._session.reads.add(run.reads)
        self._end(run, report.failed)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        items[:] = [item for item in items if _node(item.path, _name(item)) not in self.done]

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Wrapping:
        seed_generators(self.seed)  # so that its inputs do not depend on which tests came before
        self._has_failed = False
        run = self._begin(item.path, _name(item), _name(item))
        if (yield).excinfo is None:
            self._end(run, self._has_failed)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: pytest.FixtureDef[Any], request: pytest.FixtureRequest) -> Wrapping:
        """What a shared fixture launches is checked by all the tests that use it, so its rows wait for the last."""
        if fixturedef.scope == "function":
            yield
            return
        test, suffix = self.recorder.run, f"[{request.param_index}]" if hasattr(request, "param") else ""  # type: ignore[attr-defined]
        run = self._shared[fixturedef] = self._begin(test.file, f"fixture {fixturedef.argname}{suffix}", "")
        with self.recorder.listening():
            error = (yield).excinfo
        if error or run.status:
            failure = _ending(error[1]) if error else (str(run.status), run.message)
            run.fail(*failure)
            test.fail(str(run.status), run.message)
        self.recorder.switch_to(test)

    def pytest_fixture_post_finalizer(self, fixturedef: pytest.FixtureDef[Any]) -> None:
        if run := self._shared.pop(fixturedef, None):
            self._conclude(run, False)

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_call(self, item: pytest.Function) -> Wrapping:
        run, used = self.recorder.run, getattr(item, "fixturenames", ())
        self.recorder.beside = [own for fixture, own in self._shared.items() if fixture.argname in used]  # type: ignore[attr-defined]
        for shared in self.recorder.beside:
            run.reads.add(shared.reads)
        with self.recorder.listening():
            outcome = yield
        if outcome.excinfo is None:
            run.conclude(self.recorder.expect)
            if run.status:
                outcome.force_exception(pytest.fail.Exception(run.message, pytrace=False))

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> Wrapping:
        report, run = (yield).get_result(), self.recorder.run
        self._has_failed |= report.failed
        if call.excinfo:
            run.fail(*_ending(error := call.excinfo.value))
            if report.failed and is_reported(error):
                _, launched, callers = run.message.partition(f"\n  {LAUNCHED}")
                report.longrepr = f"{run.status}: xbench prints the finding below its table.{launched}{callers}"
                item.user_properties.append(("xbench", run.message))  # for --junitxml
        elif report.failed:  # as a unittest case or a strict xfail does, with no exception
            run.fail(Mismatch.status, report.longreprtext)
        for shared in self.recorder.beside if report.failed else ():
            shared.fail(str(run.status), f"{run.test}, which uses it, failed: {run.message}")

    def _begin(self, file: Path, test: str | None, within: str) -> ScriptRun:
        """`within` is what pytest must run of the file to make this run again."""
        node = _node(file, within)
        columns = {"exp": file.stem, "xb_script": shown(file), "xb_test": node}
        run = ScriptRun(file, test, columns | {"xb_command": self.command([*self._options, node])})
        self.recorder.switch_to(run)
        return run

    def _end(self, run: ScriptRun, has_failed: bool) -> None:
        self.recorder.beside = []
        self.recorder.switch_to(self._session)
        self._conclude(run, has_failed)

    def _conclude(self, run: ScriptRun, has_failed: bool) -> None:
        run.reads.add(self._session.reads)
        self.finish(run, has_failed)


def _name(item: pytest.Item) -> str:
    return item.nodeid.partition("::")[2]


def _node(file: Path, within: str) -> str:
    return os.path.relpath(file) + (f"::{within}" if within else "")


def _ending(error: BaseException) -> tuple[str, str]:
    if isinstance(error, pytest.skip.Exception):
        return Skip.status, str(error)
    return (Mismatch.status, str(error)) if isinstance(error, pytest.fail.Exception) else verdict(error)
