import pytest

from tests.emu.compute.programs import open_emulator


@pytest.fixture(scope="session")
def emu(tmp_path_factory):
    return open_emulator(tmp_path_factory.mktemp("emu"))
