import os
import subprocess
import sys
import sysconfig
import tarfile
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
BUILT = ROOT / "build/core"


@pytest.mark.packaging
def test_a_wheel_runs_the_demo_from_an_empty_folder(tmp_path):
    """In an environment that borrows only the dependencies from this one. The core's objects are those of `make`."""
    tools = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    build = [sys.executable, "-m", "build", "--no-isolation", "--sdist", "--wheel", "--outdir", tmp_path / "dist"]
    subprocess.run(
        [*build, f"-Cbuild-dir={BUILT}", ROOT], check=True, stdout=subprocess.DEVNULL, env=os.environ | tools
    )
    with tarfile.open(next(tmp_path.glob("dist/*.tar.gz"))) as sdist:
        packed = {name.partition("/")[2] for name in sdist.getnames()}
    needed = (path for top in ("emulator", "conf", "kernels") for path in (ROOT / top).rglob("*.*"))
    assert {"CMakeLists.txt", *(str(path.relative_to(ROOT)) for path in needed if path.suffix != ".pyc")} <= packed
    assert "tools/fetch_headers.py" in packed and not any("/pinned/" in name for name in packed)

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
    assert list(tmp_path.glob("env/lib/*/site-packages/xbench/emu/pinned/*-info/licenses/LICENSE"))
    assert "mine.yaml" in run(tmp_path / "env/bin/xbench", "new", "mine").stdout
