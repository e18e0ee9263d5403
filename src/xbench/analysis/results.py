"""What the rows of one round, on one device, say about each point."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import Any

from xbench.analysis.failures import clears, standing_failure
from xbench.analysis.rows import FAILURES, MODELLED, Metric, StoredRow
from xbench.analysis.statistics import Repeats, summarize
from xbench.analysis.totals import PROGRAM, REGION

Key = frozenset[tuple[str, Any]]


def typed(value: Any) -> Any:
    """A hashable form that keeps 1, 1.0, true and "1" apart, since each makes another define."""
    return value if type(value) in (int, str) else (json.dumps(value),)


def untyped(value: Any) -> Any:
    """A hashable form that is equal for spellings of one number, such as 1, 1.0 and true."""
    if isinstance(value, list):
        return tuple(map(untyped, value))
    if isinstance(value, dict):
        return frozenset((name, untyped(item)) for name, item in value.items())
    return value


@lru_cache(maxsize=1 << 17)
def parameters(text: str | None) -> tuple[dict[str, Any], Key]:
    """A row's xb_params, and the key that tells its point from others."""
    params = json.loads(text or "{}")
    return params, frozenset((name, typed(value)) for name, value in params.items())


def launcher_of(key: Key) -> Key:
    """What all programs of one script with its arguments, or of one test, share."""
    return frozenset(item for item in key if item[0] not in (PROGRAM, REGION))


class Result:
    """One point in one round."""

    __slots__ = ("key", "metrics", "other_builds", "params", "remark", "rows", "status", "time", "timed", "verified")

    def __init__(self, rows: list[StoredRow], remark: str = "", other_builds: int = 0) -> None:
        """`rows` are the ok rows of one build, or else the one row that says how the point ended."""
        self.params, self.key = parameters(rows[-1].xb_params)
        self.rows = rows
        self.remark = remark
        self.other_builds = other_builds  # how many ok rows were left out
        self.status = rows[-1].status
        self.verified = False
        self.timed: dict[str, list[StoredRow]] = {}  # rows with a usable time, by method; the one used last is first
        for row in reversed(rows) if self.status == "ok" else ():
            self.verified = self.verified or bool(row.verified)
            if row.timing and row.has_time:
                self.timed.setdefault(row.timing, []).append(row)
        self.time = repeats(self.timed[self.timing]) if self.timing else None
        self.metrics = _metric_values(self.timed[self.timing] if self.timing else rows) if self.status == "ok" else []

    @property
    def timing(self) -> str | None:
        return next(iter(self.timed), None)

    @property
    def is_scripts(self) -> bool:
        return bool(self.rows[-1].xb_script)

    @property
    def message(self) -> str:
        return "\n".join(filter(None, (self.rows[-1].message, self.remark)))

    @property
    def with_dispatch(self) -> float | None:
        """Its modelled time with dispatch in a trace. It takes no part in any verdict."""
        by_seed = {row.seed: row.xb_modelled_with_dispatch_us for row in reversed(self.timed.get(MODELLED, ()))}
        periods = [period for period in by_seed.values() if period]
        return summarize(periods, ()).time if periods and len(periods) == len(by_seed) else None

    @property
    def has_several_launches(self) -> bool:
        return (self.rows[-1].xb_dispatched_programs or 0) > 1

    def time_by(self, method: str, interleaved: bool) -> Repeats | None:
        return self.time if method == self.timing and not interleaved else repeats(self.timed[method], interleaved)

    def within(self, column: str, values: Collection[Any]) -> "Result | None":
        rows = [row for row in self.rows if getattr(row, column) in values]
        return Result(rows, self.remark) if rows else None


def collect(rows: Iterable[StoredRow]) -> list[Result]:
    """Of rows in order of time."""
    by_key: dict[Key, list[StoredRow]] = defaultdict(list)
    for row in rows:
        by_key[parameters(row.xb_params)[1]].append(row)
    results = [Result(own) if len(own) == 1 else _result(own) for own in by_key.values()]
    return _without_false_starts(results) if any(result.rows[-1].xb_script for result in results) else results


def _without_false_starts(results: list[Result]) -> list[Result]:
    """A script or a test that ends before its first launch leaves a row with no `program`. Later runs supersede it."""
    launched: defaultdict[frozenset, list[StoredRow]] = defaultdict(list)
    for result in (result for result in results if PROGRAM in result.params):
        for names in ((PROGRAM, REGION), (PROGRAM, REGION, "test")):
            launched[frozenset(item for item in result.key if item[0] not in names)] += result.rows

    def stands(row: StoredRow, others: Sequence[StoredRow]) -> bool:
        later = [other for other in others if other.started_at > row.started_at]
        return not later or (row.status in FAILURES and not any(clears(other, row) for other in later))

    kept = (result for result in results if result.status != "ok" or PROGRAM in result.params or not result.is_scripts)
    return [result for result in kept if stands(result.rows[-1], launched.get(result.key, ()))]


def _result(rows: list[StoredRow]) -> Result:
    passed = [row for row in rows if row.status == "ok"]
    if failure := standing_failure(rows):
        remark = f"This is with seed {failure.seed}. Passes with other inputs or fewer checks do not clear it."
        return Result([failure], remark if passed and passed[-1].started_at >= failure.started_at else "")
    latest = next((row for row in reversed(rows) if row.status != "not_run"), rows[-1])
    if latest.status != "ok":
        return Result([latest])
    own = _of_last_build(passed)
    cleared = [row.status for row in rows if row.status in FAILURES]
    return Result(own, f"an earlier attempt ended as {cleared[-1]}" if cleared else "", len(passed) - len(own))


_build = attrgetter("source_digest", "xb_build", "xb_vector")


def _of_last_build(rows: Sequence[StoredRow]) -> list[StoredRow]:
    last = _build(rows[-1])
    own = [row for row in rows if _build(row) == last]
    # One build and seed give one program, and the model gives that one time. Anything else is another build.
    programs = {row.seed: row.xb_program for row in own if row.has_time}
    modelled = modelled_times(own)
    return [
        row
        for row in own
        if not row.has_time
        or (row.xb_program == programs[row.seed] and (row.timing != MODELLED or row.total_us == modelled[row.seed]))
    ]


def modelled_times(rows: Sequence[StoredRow]) -> dict[int | None, float]:
    """By seed."""
    return {row.seed: row.total_us or 0.0 for row in rows if row.timing == MODELLED}


def repeats(rows: Sequence[StoredRow], interleaved: bool = False) -> Repeats:
    if len(rows) == 1:
        return Repeats(rows[0].total_us or 0.0, 1, rows[0].noise ** 2, 0.0)
    found = _by_runs(rows, interleaved)
    # The model gives a seed one time, so running it again must not give it more weight.
    by_seed = list(modelled_times(rows).values())
    return found._replace(time=summarize(by_seed, ()).time) if by_seed else found


def _by_runs(rows: Sequence[StoredRow], interleaved: bool) -> Repeats:
    """Rows of one run share its drift, so they count as one repeat, unless the other side shares it too."""
    if not interleaved and len({row.run_id for row in rows}) < len(rows):
        by_run = defaultdict(list)
        for row in rows:
            by_run[row.run_id].append(row)
        runs = [_by_runs(run, interleaved=True) for run in by_run.values()]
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


def shapes_of(point: Result) -> str | None:
    """Of its tensors, or of the last of a script. A smaller point is quicker for that, so it is no rival."""
    row = point.rows[-1]
    return row.xb_name if row.is_total else _shapes_in(row.xb_name) if row.xb_name else row.output_digest


@lru_cache(maxsize=1 << 12)
def _shapes_in(name: str) -> str:
    return "".join(re.findall(r" \d[\dx(), ]*$", name))


def varying(results: Sequence[Result]) -> list[str]:
    """The parameters that tell the points apart."""
    constant = {name for name, _ in frozenset.intersection(*(one.key for one in results))} if results else ()
    return [name for name in names_of(results) if name not in constant]


def names_of(results: Iterable[Result]) -> list[str]:
    return list(dict.fromkeys(name for names in dict.fromkeys(tuple(r.params) for r in results) for name in names))
