import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests import slurm_cluster
from tests.rig import pytest_collection_modifyitems, pytest_runtest_setup, ttnn_device, version  # noqa: F401
from tests.ttsim import on_ttsim  # noqa: F401
from tests.user import User

os.environ.setdefault("XBENCH_CACHE", str(Path(__file__).parents[1] / "build/kernel-cache"))
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture
def user(tmp_path, monkeypatch, capsys):
    """Someone in a workspace that holds the `fill` experiment. The folder's name has spaces, as people's do."""
    folder = tmp_path / "my work"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return User(folder, capsys)


@pytest.fixture(scope="module")
def cluster():
    if reason := slurm_cluster.why_unavailable():
        pytest.skip(reason)
    with slurm_cluster.cluster() as config, pytest.MonkeyPatch.context() as patch:
        patch.setenv("SLURM_CONF", str(config))
        yield
