"""tt-metal's fixtures. They are registered first, so a project's own of these names take their place."""

from collections.abc import Callable, Iterator
from typing import Any

import pytest


class Fixtures:
    def pytest_configure(self, config: pytest.Config) -> None:
        config.addinivalue_line("markers", "use_module_device(device_params): what `device` is opened with")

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
