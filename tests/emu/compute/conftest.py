import pytest

from tests.emu.compute.programs import open_emulator
from tests.emu.compute.wheel import WHEEL


@pytest.fixture(scope="session")
def emu(tmp_path_factory):
    return open_emulator(tmp_path_factory.mktemp("emu"))


@pytest.fixture(scope="session")
def emu_with_wheel(tmp_path_factory):
    return open_emulator(tmp_path_factory.mktemp("emu"), tt_metal=str(WHEEL))
