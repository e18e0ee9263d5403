"""Which points a round already has."""

from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import Any

from xbench.results.store import read_rows

# These say nothing of the point itself.
RUN_AGAIN = ("not_run", "crash")
_KEY = ("exp", "point_id", "source_digest", "xb_settings")


class EarlierRows:
    def __init__(self, outputs: Path, round_name: str, also: Collection[str] = (), but_run: str | None = None) -> None:
        self._rows: dict[tuple[str, ...], list[dict[str, Any]]] = defaultdict(list)
        for row in read_rows(outputs, round=round_name, columns=[*_KEY, "status", "run_id", *also]):
            if row["status"] not in RUN_AGAIN and row["run_id"] != but_run:
                self._rows[tuple(row.pop(name) for name in _KEY)].append(row)

    def claim(self, key: tuple[str, ...]) -> dict[str, Any] | None:
        """Each row stands in once, so a point that a sweep lists twice gets two."""
        return rows.pop() if (rows := self._rows.get(key)) else None
