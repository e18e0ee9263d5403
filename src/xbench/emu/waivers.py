"""Comments that switch a check off for one line, such as `// xbench: unchecked race, write_source`."""

import re
from pathlib import Path

from xbench.emu._core import CHECKS
from xbench.errors import CompileError, suggest
from xbench.hardware.program import Kernel

WAIVER = re.compile(r"(?://|/\*).*?\bxbench:\s*unchecked\b[\s=:\[(]*(\w+(?:\s*,\s*\w+)*)")


def check_bits(names: frozenset[str]) -> int:
    return sum(1 << CHECKS.index(name) for name in names)


def waived_at(place: str, kernel: Kernel) -> frozenset[str]:
    """The checks that are waived at a file:line."""
    file, _, number = place.rpartition(":")
    waiver = WAIVER.search(_line(file, int(number), kernel)) if number.isdigit() else None
    names = frozenset(re.findall(r"\w+", waiver[1]) if waiver else ())
    for name in sorted(names - set(CHECKS)):
        raise CompileError(f"{place}: the comment waives '{name}', but there is no such check.{suggest(name, CHECKS)}")
    return names


def _line(file: str, number: int, kernel: Kernel) -> str:
    path = (kernel.root or kernel.source.parent) / file
    # Inline code goes by its place in the script.
    if stated := re.match(rf'#line (\d+) "{re.escape(file)}"', _text(kernel.source)):
        path, number = kernel.source, number - int(stated[1]) + 2
    return "".join(_text(path).split("\n")[number - 1 : number])


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""
