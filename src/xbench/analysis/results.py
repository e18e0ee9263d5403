"""What the rows of one round, on one device, say about each point."""

import json
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import Any

from xbench.analysis.rows import FAILURES, Metric, StoredRow
from xbench.analysis.statistics import Repeats, summarize

Key = frozenset[tuple[str, Any]]


def hashable(value: Any) -> Any:
    """Equal for values that give a kernel the same argument, such as 1, 1.0 and true."""
    if isinstance(value, list):
        return tuple(map(hashable, value))
    if isinstance(value, dict):
        return frozenset((name, hashable(item)) for name, item in value.items())
    return value


@lru_cache(maxsize=1 << 17)
def parameters(text: str | None) -> tuple[dict[str, Any], Key]:
    """A row's xb_params, and the key by which points are matched."""
    params = json.loads(text or "{}")
    try:
        return params, frozenset(params.items())
    except TypeError:
        return params, hashable(params)


class Result:
    __slots__ = ("earlier_failure", "key", "metrics", "params", "rows", "status", "time", "timed", "timing", "verified")

    def __init__(self, params: dict[str, Any], key: Key, rows: list[StoredRow], earlier_failure: str | None) -> None:
        """`rows` are all of its ok rows if the latest attempt is ok, else that attempt alone."""
        self.params = params
        self.key = key
        self.rows = rows
        self.earlier_failure = earlier_failure
        self.status = rows[-1].status
        self.verified = False
        self.timed: dict[str, list[StoredRow]] = {}  # rows with a usable time, by method; the one used last is first
        for row in reversed(rows) if self.status == "ok" else ():
            self.verified = self.verified or bool(row.verified)
            if row.timing and 0 < (row.total_us or 0) < math.inf:
                self.timed.setdefault(row.timing, []).append(row)
        self.timing = next(iter(self.timed), None)
        self.time = repeats(self.timed[self.timing]) if self.timing else None
        self.metrics = _metric_values(self.timed[self.timing] if self.timing else rows) if self.status == "ok" else []

    def time_by(self, method: str, interleaved: bool) -> Repeats | None:
        return self.time if method == self.timing and not interleaved else repeats(self.timed[method], interleaved)

    def within(self, runs: Collection[str]) -> "Result | None":
        rows = [row for row in self.rows if row.run_id in runs]
        return Result(self.params, self.key, rows, self.earlier_failure) if rows else None


def collect(attempts: Iterable[StoredRow]) -> list[Result]:
    """Of rows in order of time."""
    by_key: dict[Key, list[StoredRow]] = defaultdict(list)
    for attempt in attempts:
        by_key[parameters(attempt.xb_params)[1]].append(attempt)
    return [_point(key, rows) for key, rows in by_key.items()]


def _point(key: Key, rows: list[StoredRow]) -> Result:
    params = parameters(rows[-1].xb_params)[0]
    if len(rows) == 1:
        return Result(params, key, rows, None)
    latest = rows[0]
    for row in rows[1:]:
        # Neither a point that was not run, nor a run with its checks off, clears what an earlier one found.
        if row.status != "not_run" and not (latest.status == "mismatch" and row.status == "ok" and not row.verified):
            latest = row
    if latest.status != "ok":
        return Result(params, key, [latest], None)
    failures = [row.status for row in rows if row.status in FAILURES]
    return Result(params, key, [row for row in rows if row.status == "ok"], failures[-1] if failures else None)


def repeats(rows: Sequence[StoredRow], interleaved: bool = False) -> Repeats:
    """Rows of one run share its drift, so they count as one repeat, unless the other side shares it too."""
    if len(rows) == 1:
        return Repeats(rows[0].total_us or 0.0, 1, rows[0].noise ** 2, 0.0)
    if not interleaved and len({row.run_id for row in rows}) < len(rows):
        by_run = defaultdict(list)
        for row in rows:
            by_run[row.run_id].append(row)
        runs = [repeats(run, interleaved=True) for run in by_run.values()]
        return summarize([run.time for run in runs], [math.sqrt(run.noise / run.runs) for run in runs])
    return summarize([row.total_us or 0.0 for row in rows], [row.noise for row in rows])


def _metric_values(rows: Sequence[StoredRow]) -> list[tuple[Metric, float, float]]:
    """Each metric that has a value, its mean over the rows, and how far from that they reach."""
    found = []
    alike = [row.values for row in rows if row.metrics == rows[0].metrics]
    for metric, column in zip(rows[0].metrics, zip(*alike, strict=True), strict=True):
        values = [value for value in column if value is not None]
        if len(values) == 1:
            found.append((metric, values[0], 0.0))
        elif values:
            low, high = min(values), max(values)
            mean = low if low == high else math.fsum(values) / len(values)
            found.append((metric, mean, max(high - mean, mean - low)))
    return found


def varying(keys: Collection[Key], order: Iterable[str]) -> list[str]:
    """Those of the names in `order` that tell the points apart."""
    if not keys:
        return []
    constant = {name for name, _ in frozenset.intersection(*keys)}
    return [name for name in order if name not in constant]


def names_of(points: Iterable[Result]) -> list[str]:
    return list(dict.fromkeys(name for names in dict.fromkeys(tuple(p.params) for p in points) for name in names))
