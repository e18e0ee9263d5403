"""What the rows of one round, on one device, say about each point."""

import json
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from xbench.report.attempts import Attempt, Metric
from xbench.report.statistics import Repeats, summarize
from xbench.results.columns import FAILURES

Key = frozenset[tuple[str, Any]]


def hashable(value: Any) -> Any:
    """Equal for values that give a kernel the same argument, such as 1, 1.0 and true."""
    if isinstance(value, list):
        return tuple(map(hashable, value))
    if isinstance(value, dict):
        return frozenset((name, hashable(item)) for name, item in value.items())
    return value


@lru_cache(maxsize=1 << 16)
def parameters(text: str | None) -> tuple[dict[str, Any], Key]:
    """A row's xb_params, and the key by which points are matched."""
    params = json.loads(text or "{}")
    try:
        return params, frozenset(params.items())
    except TypeError:
        return params, hashable(params)


@dataclass(slots=True, eq=False)
class Point:
    params: dict[str, Any]
    key: Key
    rows: list[Attempt]  # all of its ok rows if the latest attempt is ok, else that attempt alone
    earlier_failure: str | None

    @property
    def status(self) -> str:
        return self.rows[-1].status

    @property
    def verified(self) -> bool:
        return self.status == "ok" and any(row.verified for row in self.rows)

    def timed(self) -> dict[str, list[Attempt]]:
        """Its rows with a usable time, by timing method. The method used last comes first."""
        by_method: dict[str, list[Attempt]] = {}
        for row in reversed(self.rows):
            if row.status == "ok" and row.timing and row.total_us is not None and 0 < row.total_us < math.inf:
                by_method.setdefault(row.timing, []).append(row)
        return by_method

    def within(self, runs: Collection[str]) -> "Point | None":
        rows = [row for row in self.rows if row.run_id in runs]
        return Point(self.params, self.key, rows, self.earlier_failure) if rows else None


def collect(attempts: Iterable[Attempt]) -> list[Point]:
    """Of rows in order of time."""
    by_key: dict[Key, list[Attempt]] = defaultdict(list)
    for attempt in attempts:
        by_key[parameters(attempt.xb_params)[1]].append(attempt)
    return [_point(key, rows) for key, rows in by_key.items()]


def _point(key: Key, rows: list[Attempt]) -> Point:
    params = parameters(rows[-1].xb_params)[0]
    if len(rows) == 1:
        return Point(params, key, rows, None)
    latest = rows[0]
    for row in rows[1:]:
        # Neither a point that was not run, nor a run with its checks off, clears what an earlier one found.
        if row.status != "not_run" and not (latest.status == "mismatch" and row.status == "ok" and not row.verified):
            latest = row
    if latest.status != "ok":
        return Point(params, key, [latest], None)
    failures = [row.status for row in rows if row.status in FAILURES]
    return Point(params, key, [row for row in rows if row.status == "ok"], failures[-1] if failures else None)


def repeats(rows: Sequence[Attempt], interleaved: bool = False) -> Repeats:
    """Rows of one run share its drift, so they count as one repeat, unless the other side shares it too."""
    if len(rows) > 1 and not interleaved and len({row.run_id for row in rows}) < len(rows):
        by_run = defaultdict(list)
        for row in rows:
            by_run[row.run_id].append(row)
        runs = [repeats(run, interleaved=True) for run in by_run.values()]
        return summarize([run.time for run in runs], [math.sqrt(run.noise / run.runs) for run in runs])
    return summarize([row.total_us or 0.0 for row in rows], [row.noise for row in rows])


def metric_values(rows: Sequence[Attempt]) -> dict[Metric, list[float]]:
    found: dict[Metric, list[float]] = {}
    for row in rows:
        for metric, value in zip(row.metrics, row.values, strict=True):
            if value is not None:
                found.setdefault(metric, []).append(value)
    return found


def varying(keys: Collection[Key], order: Iterable[str]) -> list[str]:
    """Those of the names in `order` that tell the points apart."""
    if not keys:
        return []
    constant = {name for name, _ in frozenset.intersection(*keys)}
    return [name for name in order if name not in constant]


def names_of(points: Iterable[Point]) -> list[str]:
    return list(dict.fromkeys(name for names in dict.fromkeys(tuple(p.params) for p in points) for name in names))
