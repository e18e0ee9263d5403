import pytest

from tests import rig
from tests.rig import ttnn_device  # noqa: F401
from tests.ttsim import on_ttsim  # noqa: F401


@pytest.fixture
def device(ttnn_device):  # noqa: F811
    """Under slow dispatch."""
    return ttnn_device


@pytest.fixture
def fast_device():
    return rig.shared_device(dispatch="worker")
