"""Pointing ttnn at a simulator in place of a card."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from xbench.devices.ttnn import installation
from xbench.errors import NoDevice, UserError

SIMULATOR_VARIABLE = "TT_METAL_SIMULATOR"
DESCRIPTOR = "soc_descriptor.yaml"
WHEEL_DESCRIPTOR = "tt_metal/soc_descriptors/blackhole_140_arch.yaml"
WHAT_PATH_IS = "ttsim's Blackhole library (libttsim.so) or wolfpine's folder (framework/sim/blackhole)"


@dataclass(frozen=True)
class Ttsim:
    """A library that runs inside the worker, and so ends with it."""

    path: Path
    has_fast_dispatch = True

    def set_environment(self, logs: Path) -> None:
        library = self.path
        if not library.with_name(DESCRIPTOR).is_file():
            # ttnn looks beside the library, in a folder that may not be ours to write to.
            descriptor = (installation.runtime_tree() or Path()) / WHEEL_DESCRIPTOR
            if not descriptor.is_file():
                raise NoDevice(f"{library} has no {DESCRIPTOR} beside it, and ttnn has no {WHEEL_DESCRIPTOR}.")
            library = _new_folder(logs) / library.name
            library.symlink_to(self.path)
            library.with_name(DESCRIPTOR).symlink_to(descriptor)
        os.environ[SIMULATOR_VARIABLE] = str(library)


@dataclass(frozen=True)
class Wolfpine:
    """A server that ttnn starts in a session of its own, where killing the worker's process group misses it."""

    folder: Path
    has_fast_dispatch = False

    def set_environment(self, logs: Path) -> None:
        python = os.environ.get("WOLFPINE_PYTHON") or sys.executable
        if not _can_serve(python):  # ttnn would wait for the server for ever
            raise NoDevice(
                f"{python} cannot run wolfpine. Install it there, or set WOLFPINE_PYTHON to a Python that has it."
            )
        tether = Path(__file__).with_name("tether.py")
        command = shlex.join([sys.executable, "-I", str(tether), str(os.getpid()), python])
        launcher = _new_folder(logs) / "python"
        launcher.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        launcher.chmod(0o755)
        os.environ["WOLFPINE_PYTHON"] = str(launcher)
        os.environ["TT_SIMULATOR_LOCALHOST"] = "1"  # else ttnn listens for the server on the host's public name
        os.environ[SIMULATOR_VARIABLE] = str(self.folder)


Simulator = Ttsim | Wolfpine


def locate(given: str | None) -> Simulator:
    given = given or os.environ.get(SIMULATOR_VARIABLE)
    if not given:
        raise UserError(f"device=sim needs device.path: {WHAT_PATH_IS}.")
    path = Path(given).expanduser().absolute()
    if path.is_file() and path.suffix == ".so":
        return Ttsim(path)
    if (path / "run.sh").is_file() and (path / DESCRIPTOR).is_file():
        return Wolfpine(path)
    problem = "is not a simulator" if path.exists() else "does not exist"
    raise NoDevice(f"device.path: {path} {problem}. Give {WHAT_PATH_IS}.")


def _can_serve(python: str) -> bool:
    return shutil.which(python) is not None and subprocess.call([python, "-c", "import flatbuffers, pynng"]) == 0


def _new_folder(logs: Path) -> Path:
    """Several workers may share one log folder."""
    return Path(tempfile.mkdtemp(prefix="simulator-", dir=logs.absolute()))
