import functools

import pytest

from tests.emu.compute.programs import open_emulator


@pytest.fixture(scope="session")
def emulators(tmp_path_factory):
    """By chip, with the pinned tt-metal unless another is named."""

    @functools.cache
    def opened(chip="p150", tree="pinned"):
        return open_emulator(tmp_path_factory.mktemp("emu"), chip=chip, tt_metal=str(tree))

    return opened
