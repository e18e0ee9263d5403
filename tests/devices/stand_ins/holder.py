"""usage: holder.py ROOT ORDINAL

Opens a chip as tt-kmd and tt-umd have it: the process is listed, and then waits for the chip's lock.
As a program it is a colleague's job, which ends when its input does.
"""

import fcntl
import os
import sys
from pathlib import Path


def is_alive(pid):
    try:
        return "zombie" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


def listed(root, ordinal):
    """The driver forgets a process as it ends, which a file cannot, so its readers leave those out."""
    file = Path(root, f"proc/driver/tenstorrent/{ordinal}/pids")
    return {pid for pid in map(int, file.read_text().split()) if not pid or is_alive(pid)}


def without_the_ended(cards):
    """In place of `PciChip.holders`."""
    holders = cards.PciChip.holders.fget
    return property(lambda chip: None if holders(chip) is None else listed(cards.ROOT, chip.ordinal))


def hold(root, ordinal):
    if (file := Path(root, f"proc/driver/tenstorrent/{ordinal}/pids")).exists():
        with file.open("a") as pids:
            print(os.getpid(), file=pids)
    fcntl.flock(os.open(Path(root, f"in-use-{ordinal}"), os.O_CREAT), fcntl.LOCK_EX)


if __name__ == "__main__":
    hold(*sys.argv[1:])
    print("has it", flush=True)
    sys.stdin.read()
