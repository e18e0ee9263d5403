"""usage: layers.py FOLDER. Fails if a folder of the emulator's core includes one that is not below it."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# From the bottom up. Those on one line do not know each other.
LAYERS = """
    abi base
    riscv noc
    tensix
    machine
    checks
    races profile
    run host
    python
"""
HEIGHTS = {name: height for height, line in enumerate(LAYERS.splitlines()) for name in line.split()}


def faults(root: Path) -> Iterator[str]:
    for file in sorted(file for file in root.rglob("*") if file.is_file()):
        own = file.relative_to(root).parts[0]
        if own not in HEIGHTS:
            yield f"{file}: {own} is not among the layers"
            continue
        for other in re.findall(r'^\s*#\s*include\s*["<]([\w.]+)/', file.read_text(), re.MULTILINE):
            if other == ".." or (other != own and HEIGHTS.get(other, -1) >= HEIGHTS[own]):
                yield f"{file}: {own}/ may not include {other}/"


sys.exit("\n".join(faults(Path(sys.argv[1]))) or None)
