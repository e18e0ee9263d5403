"""Comments that switch a check off for one line, such as `// xbench: unchecked race, write_source`."""

import re
from pathlib import Path

from xbench.emu._core import CHECKS
from xbench.errors import CompileError, suggest

WAIVER = re.compile(r"(?://|/\*).*?\bxbench:\s*unchecked\b[\s=:\[(]*(\w+(?:\s*,\s*\w+)*)")


def check_bits(names: frozenset[str]) -> int:
    return sum(1 << CHECKS.index(name) for name in names)


def waived_at(place: str, root: Path) -> frozenset[str]:
    """The checks that are waived at a file:line."""
    file, _, number = place.rpartition(":")
    if not number.isdigit() or not (path := root / file).is_file():
        return frozenset()
    lines = path.read_text(encoding="utf-8", errors="replace").split("\n")
    waiver = WAIVER.search("".join(lines[int(number) - 1 : int(number)]))
    names = frozenset(re.findall(r"\w+", waiver[1]) if waiver else ())
    for name in sorted(names - set(CHECKS)):
        raise CompileError(f"{place}: the comment waives '{name}', but there is no such check.{suggest(name, CHECKS)}")
    return names
