"""Pointing ttnn at a simulator in place of a card."""

import functools
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from xbench.devices.cards import arch_of_pci_device
from xbench.devices.ttnn import installation
from xbench.errors import NoDevice, UserError
from xbench.hardware.arch import Arch, arch_named

SIMULATOR_VARIABLE = "TT_METAL_SIMULATOR"
DESCRIPTOR = "soc_descriptor.yaml"
WHAT_PATH_IS = "ttsim's library (libttsim.so) or wolfpine's folder for a chip (such as framework/sim/blackhole)"
# Prints the PCI device id of the chip that a ttsim library simulates.
ASK_LIBRARY = (
    "import ctypes, sys; library = ctypes.CDLL(sys.argv[1]); library.libttsim_init(); "
    "print(library.libttsim_pci_config_rd32(0, 0) >> 16 & 0xFFFF)"
)


@dataclass(frozen=True)
class Ttsim:
    """A library that runs inside the worker, and so ends with it."""

    path: Path
    has_fast_dispatch = True

    @property
    def arch(self) -> Arch:
        return _library_arch(self.path)

    def set_environment(self, logs: Path) -> None:
        library = self.path
        if not library.with_name(DESCRIPTOR).is_file():
            # ttnn looks beside the library, in a folder that may not be ours to write to.
            pattern = f"tt_metal/soc_descriptors/{self.arch.name}_*_arch.yaml"
            if not (descriptor := next((installation.runtime_tree() or Path()).glob(pattern), None)):
                raise NoDevice(f"{library} has no {DESCRIPTOR} beside it, and ttnn has no {pattern}.")
            library = _new_folder(logs) / library.name
            library.symlink_to(self.path)
            library.with_name(DESCRIPTOR).symlink_to(descriptor)
        os.environ[SIMULATOR_VARIABLE] = str(library)


@dataclass(frozen=True)
class Wolfpine:
    """A server that ttnn starts in a session of its own, where killing the worker's process group misses it."""

    folder: Path
    has_fast_dispatch = False

    @property
    def arch(self) -> Arch:
        named = re.search(r"^arch_name: *(\w+)", (self.folder / DESCRIPTOR).read_text(), re.MULTILINE)
        return arch_named(named[1].lower() if named else "not named in its descriptor")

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


@functools.cache
def _library_arch(library: Path) -> Arch:
    """In a process of its own, since a library starts only once, and ends the process if it is unhappy."""
    asked = subprocess.run([sys.executable, "-I", "-S", "-c", ASK_LIBRARY, library], capture_output=True, text=True)
    if asked.returncode:
        last_line = (asked.stdout + asked.stderr).strip().rpartition("\n")[2]
        raise NoDevice(f"device.path: {library} does not start as a simulator ({last_line}). Give {WHAT_PATH_IS}.")
    return arch_named(arch_of_pci_device(int(asked.stdout.split()[-1])))


def _can_serve(python: str) -> bool:
    return shutil.which(python) is not None and subprocess.call([python, "-c", "import flatbuffers, pynng"]) == 0


def _new_folder(logs: Path) -> Path:
    """Several workers may share one log folder."""
    return Path(tempfile.mkdtemp(prefix="simulator-", dir=logs.absolute()))
