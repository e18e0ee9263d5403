import os
from unittest import mock

import pytest

from tests import rig
from tests.devices.machine import Machine
from tests.devices.stand_ins.holder import without_the_ended
from xbench.devices import cards
from xbench.runner.supervision import locks


@pytest.fixture
def environ():
    """os.environ without any ttnn setting, put back afterwards."""
    with mock.patch.dict(os.environ, rig.environment(), clear=True):
        yield os.environ


@pytest.fixture
def machine(tmp_path, environ, monkeypatch):
    """With no card yet. This process and those that it starts see it in place of the real one."""
    made = Machine(tmp_path / "machine")
    monkeypatch.setattr(cards, "ROOT", made.root)
    monkeypatch.setattr(cards.PciChip, "holders", without_the_ended(cards))
    monkeypatch.setattr(locks, "LOCKS", made.root / "locks")
    environ.update(made.environment())
    return made
