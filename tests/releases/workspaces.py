import io
import subprocess
import tarfile

import pytest

from xbench.paths import BUNDLED


def check_out(commit, folder):
    """A release's own experiments."""
    archive = subprocess.run(["git", "archive", commit, "conf", "kernels", "example"], cwd=BUNDLED, capture_output=True)
    if archive.returncode:
        pytest.skip(f"needs a clone that has commit {commit}")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
