import os
from unittest import mock

import pytest

from tests import rig


@pytest.fixture
def environ():
    """os.environ without any ttnn setting, put back afterwards."""
    with mock.patch.dict(os.environ, rig.environment(), clear=True):
        yield os.environ


@pytest.fixture(scope="session")
def device(tmp_path_factory):
    """Under slow dispatch."""
    with rig.open_device(tmp_path_factory.mktemp("slow")) as opened:
        yield opened


@pytest.fixture(scope="session")
def fast_device(tmp_path_factory):
    with rig.open_device(tmp_path_factory.mktemp("fast"), dispatch="worker") as opened:
        yield opened
