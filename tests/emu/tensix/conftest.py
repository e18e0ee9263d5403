import pytest

from tests import rig
from tests.emu.tensix.assembler import open_player
from xbench.emu.model.chip import CHIPS


@pytest.fixture(scope="module", params=rig.CHIPS)
def chip(request):
    return request.param


@pytest.fixture(scope="module")
def arch(chip):
    return CHIPS[chip].arch


@pytest.fixture(scope="module")
def emu(tmp_path_factory, chip):
    return open_player(tmp_path_factory.mktemp("emu"), chip)
