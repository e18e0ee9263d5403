"""Versions of the programs and drivers that a card needs."""

import re
import subprocess

TIMEOUT_S = 30


def said_version(program: str) -> str:
    """What it prints for --version; empty if it cannot be run."""
    try:
        return subprocess.run([program, "--version"], capture_output=True, errors="replace", timeout=TIMEOUT_S).stdout
    except (OSError, subprocess.TimeoutExpired):
        return ""


def release(text: str) -> tuple[int, ...]:
    """The major and minor number; empty if the text has none."""
    found = re.search(r"(\d+)\.(\d+)", text)
    return tuple(map(int, found.groups())) if found else ()
