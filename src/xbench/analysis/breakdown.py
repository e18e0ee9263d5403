"""Where the total of a script, a test or an imported file goes: by op, and by region."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from xbench.analysis.programs import read_identity
from xbench.analysis.results import launcher_of, parameters
from xbench.analysis.rows import StoredRow

NO_REGION = "(before any signpost)"


class Part(NamedTuple):
    name: str
    launches: int
    us: float


class Breakdown(NamedTuple):
    by: str
    parts: list[Part]  # the longest first
    is_whole: bool  # no launch lacks a time

    @property
    def total_us(self) -> float:
        return math.fsum(part.us for part in self.parts)

    def largest(self, count: int) -> list[Part]:
        """And then the others as one."""
        if len(rest := self.parts[count:]) < 2:
            return self.parts
        others = Part(f"({len(rest)} others)", sum(part.launches for part in rest), math.fsum(part.us for part in rest))
        return [*self.parts[:count], others]


def by_launcher(rows: Iterable[StoredRow]) -> list[list[StoredRow]]:
    """The latest row of each program that passed, for each script with its arguments and each test."""
    found = defaultdict[object, dict[object, StoredRow]](dict)
    for row in rows:
        if row.xb_identity and row.status == "ok":
            found[row.round, row.seed, launcher_of(parameters(row.xb_params)[1])][row.xb_params, row.xb_region] = row
    return [list(own.values()) for own in found.values()]


def breakdown(rows: Sequence[StoredRow]) -> list[Breakdown]:
    """Of one launcher's rows, with one for each program in each region."""
    timed = [row for row in rows if row.has_time]
    is_whole = len(timed) >= (rows[0].xb_rows or len(rows)) and not rows[0].xb_untimed

    def split(by: str, names: Iterable[str]) -> Breakdown:
        groups = defaultdict(list)
        for name, row in zip(names, timed, strict=True):
            groups[name].append(row)
        parts = (
            Part(name, sum(row.xb_launches or 0 for row in own), math.fsum(row.all_launches_us for row in own))
            for name, own in groups.items()
        )
        return Breakdown(by, sorted(parts, key=lambda part: -part.us), is_whole)

    return [split("op", map(op_of, timed)), split("region", (row.xb_region or NO_REGION for row in timed))]


def op_of(row: StoredRow) -> str:
    """A program of the user's own goes by its kernels."""
    return row.xb_op or read_identity(str(row.xb_identity))._replace(shapes=[]).name
