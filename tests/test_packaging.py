import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from tests import rig
from tests.manual.reader import README, follow

ROOT = Path(__file__).parents[1]
BUILT = ROOT / "build/core"


def python_3_10():
    asked = ["python3.10", "-c", "import sys; print(sys.executable)"]
    done = shutil.which(asked[0]) and subprocess.run(
        asked, env=os.environ | {"PYENV_VERSION": "3.10"}, capture_output=True, text=True
    )
    return done.stdout.strip() if done and done.returncode == 0 else pytest.skip("needs Python 3.10")


@pytest.mark.packaging
def test_the_readme_holds_for_a_wheel_in_the_oldest_python(tmp_path):
    """In a new environment, outside the checkout. The core's objects are those of `make`."""
    oldest = python_3_10()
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

    subprocess.run([oldest, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    python, [wheel] = tmp_path / "env/bin/python", tmp_path.glob("dist/*.whl")
    install = [sys.executable, "-m", "pip", "--python", python, "install", "-q", "--no-compile", f"{wheel}[ttnn]"]
    subprocess.run(install, check=True)
    assert list(tmp_path.glob("env/lib/*/site-packages/xbench/emu/pinned/*-info/licenses/LICENSE"))

    work, env = tmp_path / "work", rig.environment(TT_VISIBLE_DEVICES="")
    follow(README, work, python, env)
    for words in (["new", "mine"], ["+exp=mine", "-m", "prof=1"], ["report"]):
        subprocess.run([tmp_path / "env/bin/xbench", *words], cwd=work, env=env, check=True)
    assert "#views/" in (work / "outputs/report.html").read_text()
