"""Which points a round already has."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path

from xbench.experiment.sources.host import file_digest
from xbench.results.store import read_rows
from xbench.runner.rows import Row
from xbench.terminal import say

# These say nothing of the point itself.
RUN_AGAIN = ("not_run", "crash")
# Rows that agree on these would give the same result.
_KEY = ("exp", "xb_build", "xb_settings")


class EarlierRows:
    def __init__(self, outputs: Path, round_name: str, also: Collection[str] = (), but_run: str | None = None) -> None:
        self._rows: dict[tuple[str, ...], list[Row]] = defaultdict(list)
        is_unchanged = cache(_is_unchanged)
        columns = [*_KEY, "xb_point_build", "status", "run_id", "xb_depends_on", *also]
        for row in read_rows(outputs, round=round_name, columns=columns):
            row["xb_build"] = row.pop("xb_point_build") or row["xb_build"]
            if row["status"] not in RUN_AGAIN and row["run_id"] != but_run and is_unchanged(row.pop("xb_depends_on")):
                self._rows[tuple(row[name] for name in _KEY)].append(row)

    def __iter__(self) -> Iterator[Row]:
        return (row for rows in self._rows.values() for row in rows)

    def claim(self, blank: Row) -> Row | None:
        """Each row stands in once, so a point that a sweep lists twice gets two."""
        return rows.pop() if (rows := self._rows.get(tuple(blank[name] for name in _KEY))) else None


def _is_unchanged(depends_on: str | None) -> bool:
    """A file with no digest stands for something that was missing, and may be there now."""
    files: dict[str, str | None] = json.loads(depends_on or "{}")
    changed = [path for path, digest in files.items() if digest is None or file_digest(path) != digest]
    if changed:
        say(f"Points that depend on {', '.join(changed)} run again, since that may have changed.")
    return not changed
