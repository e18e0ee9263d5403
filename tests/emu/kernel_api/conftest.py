import pytest

from tests import rig
from xbench.backends import backend
from xbench.devices.settings import DeviceSettings


@pytest.fixture(scope="package")
def emu(tmp_path_factory):
    settings = DeviceSettings(kind="emu")
    device, _ = backend(settings).open_device(settings, tmp_path_factory.mktemp("emu"), False)
    yield device
    device.close()


@pytest.fixture(scope="package")
def ttnn(tmp_path_factory):
    with rig.open_device(tmp_path_factory.mktemp("rig")) as device:
        yield device
