"""Runs pytest in this process, with each test as a trial and with tt-metal's fixtures."""

import sys
from collections.abc import Callable, Collection, Generator, Iterator
from typing import Any

import pytest

from xbench.errors import Mismatch, Skip
from xbench.scripts.messages import Order
from xbench.scripts.recorder import Recorder
from xbench.scripts.running import verdict
from xbench.scripts.standing_in import seed_generators

PLUGIN_NAME = "xbench-trials"


def run_tests(order: Order, recorder: Recorder) -> int:
    sys.argv = ["pytest", *order.args]
    return int(pytest.main(list(order.args), plugins=[Trials(recorder, order.tests_done, order.seed)]))


class Trials:
    """It is registered first, so a project's own fixtures of these names take their place."""

    __name__ = PLUGIN_NAME

    def __init__(self, recorder: Recorder, done: Collection[str], seed: int) -> None:
        self._recorder, self._done, self._seed = recorder, done, seed
        self._verdict = "ok", ""

    @pytest.hookimpl(tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> None:
        if config.getoption("numprocesses", None):
            raise pytest.UsageError("--xbench runs the tests in one process. Leave out -n.")

    def pytest_configure(self, config: pytest.Config) -> None:
        config.addinivalue_line("markers", "use_module_device(device_params): what `device` is opened with")

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        items[:] = [item for item in items if item.nodeid not in self._done]

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, None]:
        self._verdict = "ok", ""
        seed_generators(self._seed)  # so that its inputs do not depend on which tests came before
        self._recorder.begin(item.path, item.nodeid)
        if (yield).excinfo is None:
            self._recorder.end(*self._verdict)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_call(self) -> Generator[None, Any, None]:
        outcome = yield
        if outcome.excinfo is None and (failure := self._recorder.failure):
            outcome.force_exception(pytest.fail.Exception(failure, pytrace=False))

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
        report = (yield).get_result()
        if self._verdict[0] != "ok":
            return
        if call.excinfo and call.excinfo.errisinstance(pytest.skip.Exception):
            self._verdict = Skip.status, str(call.excinfo.value)
        elif call.excinfo and call.excinfo.errisinstance(pytest.fail.Exception):
            self._verdict = Mismatch.status, str(call.excinfo.value)
        elif call.excinfo:
            self._verdict = verdict(call.excinfo.value)
        elif report.failed:  # as a unittest case or a strict xfail does, with no exception
            self._verdict = Mismatch.status, report.longreprtext

    @pytest.fixture
    def reset_seeds(self) -> None:
        """Every test starts from the seed."""

    @pytest.fixture
    def function_level_defaults(self) -> None:
        """In tt-metal this only asks for `reset_seeds`."""

    @pytest.fixture
    def expect_error(self) -> Callable[..., Any]:
        return lambda error, message: pytest.raises(error, match=message)

    @pytest.fixture
    def device_params(self, request: pytest.FixtureRequest) -> dict[str, Any]:
        marker = request.node.get_closest_marker("use_module_device")
        marked: Any = next(iter((*marker.args, *marker.kwargs.values())), {}) if marker else {}
        return dict(getattr(request, "param", marked))

    @pytest.fixture
    def device(self, device_params: dict[str, Any]) -> Iterator[Any]:
        import ttnn

        params = dict(device_params)
        dispatch = params.pop("dispatch_core_type", None), params.pop("dispatch_core_axis", None)
        if any(dispatch):
            params["dispatch_core_config"] = ttnn.DispatchCoreConfig(*dispatch)
        opened = ttnn.CreateDevice(device_id=0, **params)
        ttnn.SetDefaultDevice(opened)
        yield opened
        ttnn.SetDefaultDevice(None)
        ttnn.close_device(opened)

    @pytest.fixture
    def mesh_device(self, request: pytest.FixtureRequest, device_params: dict[str, Any]) -> Any:
        if getattr(request, "param", 1) not in (1, (1, 1)) or "fabric_config" in device_params:
            pytest.skip("xbench runs one chip")
        return request.getfixturevalue("device")
