"""Running xbench on real ttnn, in the rig that `make rig` sets up. docs/internals/rig.md says how to use it."""

import atexit
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from multiprocessing import Pipe
from pathlib import Path
from types import SimpleNamespace

import pytest

ROOT = Path(__file__).resolve().parents[1]
RIG = ROOT / ".rig"
PYTHON = RIG / "bin/python"
TTSIM = os.environ.get("XBENCH_TTSIM")
# By the emulator's name for the card that each simulator is capped to.
TTSIMS = {"p150": TTSIM, "n150": os.environ.get("XBENCH_TTSIM_WORMHOLE")}
WOLFPINE_FOLDERS = {"p150": "blackhole", "n150": "wormhole"}
CHIPS = tuple(TTSIMS)
PINNED, BETWEEN, OLDEST = "0.81.1", "0.75.0", "0.68.0"
# A first open builds ttnn's firmware, perhaps on a busy machine.
TIMEOUT_S = 400


def pytest_runtest_setup(item):
    markers = {marker.name for marker in item.iter_markers()}
    if markers & {"ttnn", "rig", "ttsim"} and not PYTHON.exists():
        pytest.skip("needs real ttnn, and so Python 3.10 or 3.12")
    if markers & {"rig", "ttsim"} and not shutil.which("riscv64-unknown-elf-g++"):
        pytest.skip("needs a compiler for ttnn: run `make rig` as root")
    if "ttsim" in markers and not TTSIM:
        pytest.skip("needs ttsim: set XBENCH_TTSIM to the path of its Blackhole library")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a device run in one worker, so that it opens once."""
    for item in items:
        if "ttnn_device" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("rig"))


@pytest.fixture
def ttnn_device(request):
    """Real ttnn, on the test's `chip` and `version` if it has those."""
    given = {name: request.getfixturevalue(name) for name in ("chip", "version") if name in request.fixturenames}
    if given == {"chip": "n150", "version": OLDEST}:
        pytest.skip("the rig's GCC makes that release's firmware too large for a Wormhole")
    return shared_device(**given)


@pytest.fixture(params=[PINNED, OLDEST])
def version(request):
    """Runs a test on the newest ttnn and on the oldest."""
    return request.param


def older_packages(version):
    return RIG / f"ttnn-{version}/site-packages"


def on_version(version, *path):
    """The variables that choose it. `path` goes on PYTHONPATH too."""
    older = [] if version == PINNED else [older_packages(version)]
    return {"PYTHONPATH": os.pathsep.join(map(str, [*older, *path]))}


def wolfpine(chip="p150"):
    return next(RIG.glob(f"lib/python3*/site-packages/framework/sim/{WOLFPINE_FOLDERS[chip]}"))


def simulator(chip="p150"):
    return Path(TTSIMS[chip]).absolute() if TTSIMS[chip] else wolfpine(chip)


def environment(**extra):
    """Without the developer's own ttnn settings, and with the stand-in compiler's binaries kept to the rig."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("TT_", "SP_DISPATCH", "PYTHONPATH", "WOLFPINE"))}
    # The rig is installed without bytecode, and compiling its imports in every process would add minutes.
    kept.pop("PYTHONDONTWRITEBYTECODE", None)
    return {**kept, "TT_METAL_CACHE": str(RIG / "jit-cache"), **extra}


def xbench(*arguments, cwd, env=None):
    """The rig's command line, exactly as given."""
    command = [PYTHON, "-m", "xbench", *map(str, arguments)]
    return subprocess.run(
        command, cwd=cwd, env=environment(**env or {}), capture_output=True, text=True, timeout=TIMEOUT_S
    )


def as_a_user(user, *words, version=PINNED, program="xbench", env=None):
    """As `user.xbench`, where ttnn is installed."""
    before = {(row["run_id"], row["point_id"]) for row in user.rows()}
    command = [PYTHON, "-m", program, *map(str, words)]
    env = environment(**on_version(version), **env or {})
    done = subprocess.run(command, cwd=user.folder, env=env, capture_output=True, text=True, timeout=2 * TIMEOUT_S)
    rows = [row for row in user.rows() if (row["run_id"], row["point_id"]) not in before]
    statuses = [row["status"] for row in rows]
    return SimpleNamespace(status=done.returncode, out=done.stdout, err=done.stderr, rows=rows, statuses=statuses)


def run(*overrides, outputs, workspace=None, path=None, env=None, chip="p150"):
    """The rows, as dicts, that `xbench OVERRIDES device=sim` adds to `outputs`. Failed points are rows like others.

    Counting cycles takes more launches, so it is left out unless the overrides have `time=1`.
    """
    from xbench.results.store import read_rows

    outputs = Path(outputs).absolute()
    outputs.mkdir(parents=True, exist_ok=True)
    earlier = {row["run_id"] for row in read_rows(outputs)} if (outputs / "results").exists() else set()
    device = ("device=sim", f"device.path={path or simulator(chip)}", *([] if "time=1" in overrides else ["time=0"]))
    done = xbench(*device, *overrides, f"outputs={outputs}", cwd=workspace or outputs, env=env)
    assert done.returncode in (0, 1) and "Traceback" not in done.stderr, done.stdout + done.stderr
    return [row for row in read_rows(outputs) if row["run_id"] not in earlier]


@contextmanager
def open_device(logs, env=None, chip="p150", **settings):
    """A Device for hand-built Programs. Keywords are DeviceSettings. Opening takes seconds: see `shared_device`."""
    device = RemoteDevice(Path(logs), environment(**env or {}))
    try:
        device.open({"kind": "sim", "path": str(simulator(chip)), **settings})
        yield device
        if device.process.poll() is None:
            device.close()
    finally:
        device.process.kill()
        device.process.wait()


_shared = {}
_closing = ExitStack()
atexit.register(_closing.close)


def shared_device(chip="p150", version=PINNED, **settings):
    """Opened once in this process for each way of asking, and again only if it has died."""
    key = chip, version, *sorted(settings.items())
    if key not in _shared or _shared[key].process.poll() is not None:
        logs = _closing.enter_context(tempfile.TemporaryDirectory(prefix="rig-"))
        _shared[key] = _closing.enter_context(open_device(logs, on_version(version), chip, **settings))
    return _shared[key]


class RemoteDevice:
    """Forwards the Device and Memory protocols to tests/rig_server.py, since the tests' Python has no ttnn."""

    def __init__(self, logs, env):
        logs.mkdir(parents=True, exist_ok=True)
        self.log = logs / "rig.log"
        self._connection, theirs = Pipe()
        with theirs, self.log.open("w") as log:
            command = [PYTHON, Path(__file__).with_name("rig_server.py"), str(theirs.fileno())]
            self.process = subprocess.Popen(
                command, cwd=logs, env=env, stdout=log, stderr=log, pass_fds=[theirs.fileno()]
            )

    def open(self, settings):
        self.info, self.warnings = self._call("open", settings)

    def allocate(self, specs):
        self.placements = self._call("allocate", specs)
        return self

    def write(self, name, values):
        self._call("write", name, values)

    def read(self, name):
        return self._call("read", name)

    def launch(self, program):
        return self._call("launch", program)

    def time(self, program, baseline, request):
        return self._call("time", program, baseline, request)

    def call(self, function, *arguments):
        """Runs `function(device, *arguments)`, from a module of the tests, beside ttnn."""
        return self._call("call", function, *arguments)

    def close(self):
        self._call("close")

    def _call(self, *message):
        self._connection.send(message)
        try:
            if not self._connection.poll(TIMEOUT_S):
                self.process.kill()
            result = self._connection.recv()
        except EOFError:
            print(self.log.read_text(errors="replace")[-3000:], file=sys.stderr)
            pytest.fail(f"ttnn died or hung in {message[0]}(); see {self.log}")
        if isinstance(result, Exception):
            raise result
        return result
