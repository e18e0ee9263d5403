import pytest

from xbench.backends import backend
from xbench.devices.settings import DeviceSettings


@pytest.fixture(scope="package")
def emu(tmp_path_factory):
    settings = DeviceSettings(kind="emu")
    device, _ = backend(settings).open_device(settings, tmp_path_factory.mktemp("emu"), False)
    yield device
    device.close()
