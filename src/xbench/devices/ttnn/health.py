"""What this machine has of all that a card needs. Nothing here opens a card, which may be in use."""

import importlib.metadata
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from xbench.devices.ttnn import installation, profiler, simulators

# A source build's libraries can take a while to load from a network disk.
PROBE_TIMEOUT_S = 120
IMPORTED_MARK = "ttnn imported"
# Asking for the architecture makes ttnn read its environment, and so refuse a profiler that it lacks.
PROBE = f"import ttnn; print('{IMPORTED_MARK}', flush=True); ttnn.get_arch_name()"


class Finding(NamedTuple):
    topic: str
    found: str
    advice: str = ""  # empty if nothing is missing
    essential: bool = False  # whether the device is unusable without it

    @property
    def blocks(self) -> bool:
        return self.essential and bool(self.advice)


def examine_cards(cards: list[str]) -> Finding:
    """`cards` is what `find_cards` gave."""
    if not cards:
        return Finding("cards", "none", "Without one, use device=emu (the default here) or device=sim.", True)
    found = ", ".join(cards)
    if not Path(cards[0]).is_absolute():
        advice = "Install and load the driver, tt-kmd. In a container, pass /dev/tenstorrent through."
        return Finding("cards", f"{found}, with no device node", advice, True)
    if barred := [card for card in cards if not os.access(card, os.R_OK | os.W_OK)]:
        advice = f"Give this user read and write access to {', '.join(barred)}."
        return Finding("cards", found, advice, len(barred) == len(cards))
    return Finding("cards", found)


def examine_software() -> list[Finding]:
    if (folder := installation.package_folder()) is None:
        unknown = [Finding(topic, "unknown", "Install ttnn first.") for topic in ("compiler", "patch", "profiler")]
        return [Finding("ttnn", "not installed", installation.INSTALL_ADVICE, True), *unknown, _tt_smi()]
    probed = _probe()
    about = f"{installation.version()} in {folder}"
    if IMPORTED_MARK not in probed:
        last_line = probed.strip().rpartition("\n")[2]
        library = Finding("ttnn", f"{about}, but it does not import: {last_line}", "Install or build it again.", True)
        profiling = Finding("profiler", "unknown", "Repair ttnn first.")
    else:
        library = Finding("ttnn", about)
        absent = Finding("profiler", "not in this build of ttnn", profiler.ABSENT_ADVICE)
        profiling = absent if profiler.ABSENT_MARK in probed else Finding("profiler", "in this build of ttnn")
    numpy = examine_numpy(importlib.metadata.version("numpy"), importlib.metadata.version("pyarrow"))
    return [library, numpy, _compiler(), _patch(), profiling, _tt_smi()]


def _probe() -> str:
    """ttnn's output, from a process of its own. Naming a simulator that is not there keeps it off the cards."""
    with tempfile.TemporaryDirectory() as folder:
        env = {**os.environ, **profiler.ENVIRONMENT, simulators.SIMULATOR_VARIABLE: f"{folder}/absent.so"}
        try:
            done = subprocess.run(
                [sys.executable, "-c", PROBE],
                cwd=folder,
                env=env,
                capture_output=True,
                errors="replace",
                timeout=PROBE_TIMEOUT_S,
            )
        except subprocess.TimeoutExpired:
            return f"no answer in {PROBE_TIMEOUT_S} s"
    return done.stdout + done.stderr


def examine_numpy(numpy: str, pyarrow: str) -> Finding:
    """A later `pip install` can lift either past what works beside ttnn."""
    found = f"{numpy}, with pyarrow {pyarrow}"
    advice = "Run `pip install 'numpy<2' 'pyarrow<26'`."
    if not numpy.startswith("1."):
        return Finding("numpy", found, f"ttnn 0.81 needs numpy 1. {advice}")
    if int(pyarrow.split(".")[0]) >= 26:
        return Finding("numpy", found, f"That pyarrow does not import with numpy 1. {advice}", True)
    return Finding("numpy", found)


def _compiler() -> Finding:
    if compiler := installation.compiler():
        return Finding("compiler", str(compiler))
    return Finding("compiler", "not found", installation.compiler_advice(), True)


def _patch() -> Finding:
    if installation.has_eth_patch():
        return Finding("patch", f"Ethernet dispatch is in {installation.patched_file()}")
    advice = "A p150 gives 11x10 cores without it. For 12x10, use a patched tt-metal and set TT_METAL_HOME to its tree."
    return Finding("patch", "no Ethernet-dispatch patch", advice)


def _tt_smi() -> Finding:
    if path := shutil.which("tt-smi"):
        return Finding("tt-smi", path)
    return Finding("tt-smi", "not on PATH", "To reset a hung card, `pip install tt-smi` or set device.reset.")
