import pytest

from xbench import backends
from xbench.devices.settings import DeviceSettings


@pytest.fixture
def device(version, ttnn_device):
    """Under slow dispatch."""
    return ttnn_device


@pytest.fixture
def emulator(request, tmp_path):
    settings = DeviceSettings(
        kind="emu", chip=request.getfixturevalue("chip") if "chip" in request.fixturenames else "p150"
    )
    return backends.backend(settings).open_device(settings, tmp_path, profile=False)[0]
