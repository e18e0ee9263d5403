import functools

import pytest

from tests import rig
from tests.emu.compute.programs import open_emulator


@pytest.fixture(scope="session")
def emulators(tmp_path_factory):
    """By chip. One with `wheel` has tt-metal's headers from the rig."""

    @functools.cache
    def opened(chip="p150", wheel=False):
        tree = next(rig.RIG.glob("lib/*/site-packages/ttnn"), None)
        if wheel and not tree:
            pytest.skip("needs the ttnn wheel that `make rig` installs")
        return open_emulator(tmp_path_factory.mktemp("emu"), chip=chip, tt_metal=str(tree) if wheel else "none")

    return opened
