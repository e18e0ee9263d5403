"""A comparison as records and sentences, the same in every format."""

from collections.abc import Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from xbench.analysis.comparison import JUDGED, MODELLED, Comparison, Pair
from xbench.analysis.results import Result, names_of
from xbench.analysis.text import label, number
from xbench.terminal import counted

FIELDS = (
    "verdict",
    "ratio",
    "ratio_low",
    "ratio_high",
    "total_us_a",
    "total_us_b",
    "bit_identical",
    "verified_a",
    "verified_b",
    "status_a",
    "status_b",
    "timing_a",
    "timing_b",
    "runs_a",
    "runs_b",
    "message",
)


class Best(NamedTuple):
    quantity: str
    value: float
    unit: str
    point: Result


def _fields(o: Pair) -> tuple[Any, ...]:
    return (
        o.verdict,
        o.ratio,
        o.ratio_low,
        o.ratio_high,
        o.time_a and o.time_a.time,
        o.time_b and o.time_b.time,
        o.bit_identical,
        o.a and o.a.verified,
        o.b and o.b.verified,
        o.a and o.a.status,
        o.b and o.b.status,
        o.timing_a,
        o.timing_b,
        o.time_a.runs if o.time_a else 0,
        o.time_b.runs if o.time_b else 0,
        o.message,
    )


def records(comparison: Comparison) -> tuple[list[str], list[tuple[Any, ...]]]:
    """Column names, and a row for each pair: its parameters, then FIELDS."""
    names = names_of(comparison.points_b + comparison.points_a)
    header = [f"params.{name}" if name in FIELDS else name for name in names]
    return [*header, *FIELDS], [(*map(o.params.get, names), *_fields(o)) for o in comparison.outcomes]


def best_points(points: Sequence[Result]) -> list[Best]:
    """The point with the lowest time, then the best by each metric that says which way is better."""
    best: dict[str, Best] = {}
    if timed := [(point.time.time, point) for point in points if point.time]:
        time, point = min(timed, key=itemgetter(0))
        best["total_us"] = Best("total_us", time, "us", point)
    for point in points:
        for (name, unit, better, _), value, _ in point.metrics:
            rival = best.get(name)
            if better and (not rival or (value > rival.value if better == "higher" else value < rival.value)):
                best[name] = Best(name, value, unit, point)
    return list(best.values())


def speed_up(ratio: float) -> str:
    if abs(ratio - 1) < 0.0005:
        return "no change"
    factor = max(ratio, 1 / ratio)
    return f"{factor:.{3 if factor < 1.01 else 2}f}x {'faster' if ratio < 1 else 'slower'}"


def nature(methods: set[str | None]) -> str:
    """What kind of times these are."""
    kinds = sorted("modelled" if method == MODELLED else f"measured ({method})" for method in methods if method)
    return " and ".join(kinds) or "absent"


def heading(exp: str, comparison: Comparison) -> list[str]:
    methods = {o.timing_a for o in comparison.outcomes}, {o.timing_b for o in comparison.outcomes}
    return [
        f"{letter}: {exp}, {side.name}, on {side.setup.describe()}. Times are {nature(used)}."
        for letter, side, used in zip("AB", (comparison.a, comparison.b), methods, strict=True)
    ]


def conclusions(comparison: Comparison, axes: Sequence[str]) -> list[str]:
    outcomes, counts = comparison.outcomes, comparison.counts
    lines = [f"{counted(len(outcomes), 'point')}: " + ", ".join(f"{n:,} {name}" for name, n in counts.items()) + "."]
    if mean := comparison.geometric_mean:
        judged = counted(sum(counts.get(name, 0) for name in JUDGED), "point")
        modelled = ", modelled" if any(o.timing_b == MODELLED for o in outcomes) else ""
        lines.append(f"Geometric mean of B/A over {judged}: {mean:.3f} ({speed_up(mean)}{modelled}).")
    if differing := sum(o.bit_identical is False for o in outcomes):
        lines.append(f"The output is not bit-identical at {counted(differing, 'point')}.")
    for side, points in ((comparison.a, comparison.points_a), (comparison.b, comparison.points_b)):
        if unverified := sum(point.status == "ok" and not point.verified for point in points):
            lines.append(f"Not verified in {side.name}: {counted(unverified, 'point')}.")
        by_point: dict[Result, list[str]] = {}
        for best in best_points(points):
            by_point.setdefault(best.point, []).append(f"{best.quantity} {number(best.value)}")
        found = [f"{label(p.params, axes) or 'its one point'} ({', '.join(texts)})" for p, texts in by_point.items()]
        if found:
            lines.append(f"Best of {side.name}: {'; '.join(found)}.")
    return lines
