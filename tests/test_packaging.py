import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.packaging
def test_a_wheel_runs_the_demo_from_an_empty_folder(tmp_path):
    """Built from the sdist, in an environment that borrows only the dependencies from this one."""
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path / "dist", ROOT]
    subprocess.run(build, check=True, stdout=subprocess.DEVNULL)
    venv.create(tmp_path / "env")
    python = tmp_path / "env/bin/python"
    install = ["--python", python, "install", "--no-deps", "--no-index", *(tmp_path / "dist").glob("*.whl")]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True, stdout=subprocess.DEVNULL)
    next(tmp_path.glob("env/lib/*/site-packages")).joinpath("borrowed.pth").write_text(sysconfig.get_path("platlib"))
    (tmp_path / "empty").mkdir()

    def run(*command):
        env = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
        return subprocess.run(command, cwd=tmp_path / "empty", env=env, check=True, capture_output=True, text=True)

    assert run(python, "-c", "import xbench; print(xbench.__file__)").stdout.startswith(str(tmp_path))
    done = run(tmp_path / "env/bin/xbench", "+exp=bcast2", "-m", "sb=16384,49152", "device=emu")
    assert "2 ok" in done.stderr and "modelled" in done.stdout
