"""Pairs of points whose parameters differ: each side's best, and one baseline against all of a round."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from xbench.analysis.matching import Match, by_parameters, match
from xbench.analysis.results import Key, Result, launcher_of, names_of, shapes_of, varying
from xbench.analysis.selection import Side
from xbench.analysis.splitting import rows_with
from xbench.analysis.text import label, listing
from xbench.analysis.totals import INPUTS, PROGRAM, REGION
from xbench.errors import UserError

BEST = "best"


def contestants(side: Side) -> list[Result]:
    """A script's programs do different work, so its runs compete as wholes."""
    wholes = [total for total in side.totals if total.params[REGION] is None and total.time]
    return wholes + [point for point in side.results if point.time and not point.is_scripts]


def best_against_best(a: Side, b: Side) -> Iterator[Match]:
    """For each set of shapes that both sides have, and of which one has several points."""
    in_a, in_b = contestants(a), contestants(b)
    groups: dict[str | None, tuple[list[Result], list[Result]]] = defaultdict(lambda: ([], []))
    shapes_in_a = {point.key: shapes_of(point) for point in in_a}
    # A rewrite may bring other tensors to the same work.
    formerly = {shapes_of(point): shapes_in_a[point.key] for point in in_b if point.key in shapes_in_a}
    for point in in_a:
        groups[shapes_in_a[point.key]][0].append(point)
    for point in in_b:
        groups[formerly.get(shapes := shapes_of(point), shapes)][1].append(point)
    for shapes, (ones, others) in groups.items():
        if shapes is not None and ones and others and len(ones) + len(others) > 2:
            yield min(ones, key=_time), min(others, key=_time)


def _time(point: Result) -> float:
    assert point.time
    return point.time.time


def baseline_of(side: Side, choices: Sequence[str]) -> Side:
    """The one point, script or test that has these NAME=VALUE, or the best of those that do."""
    rows = [*side.rows, *side.total_rows]
    for choice in (each for text in choices for each in re.split(r",(?=[\w.]+=|best$)", text) if each != BEST):
        name, is_given, value = choice.partition("=")
        if not is_given:
            raise UserError(f"--baseline takes NAME=VALUE or `{BEST}`, not '{choice}'.")
        rows = rows_with(rows, name, value, side.name)
    chosen = Side(side.name, side.setup, [row for row in rows if not row.is_total], [], [r for r in rows if r.is_total])
    if not (points := contestants(chosen)):
        raise UserError(f"The baseline has no time in {side.name}.")
    if len(points) > 1 and not any(BEST in text.split(",") for text in choices):
        axes = varying(points)
        found = listing([label(point.params, axes) for point in points])
        raise UserError(f"The baseline must be one point, and {side.name} has {found}. Add NAME=VALUE, or `{BEST}`.")
    kept = launcher_of((best := min(points, key=_time)).key)
    chosen.results = [point for point in chosen.results if launcher_of(point.key) == kept]
    chosen.totals = [total for total in chosen.totals if launcher_of(total.key) == kept]
    if about := label(best.params, varying(contestants(side))):
        chosen.name += f" at {about}"
    return chosen


def against_one(a: Side, b: Side) -> tuple[list[Match], list[Match]]:
    """The points and the totals of B, each with its like in A, which is a baseline."""
    if not a.totals:
        return [(a.results[0], point) for point in b.results], []
    ignored = {*names_of([*a.results, *b.results]), INPUTS} - {PROGRAM, REGION}
    points, totals = list[Match](), list[Match]()
    totals_of = _by_launcher(b.totals)
    for launcher, programs in _by_launcher(b.results).items():
        points += match(a.results, programs, ignored)
        totals += by_parameters(a.totals, totals_of[launcher], ignored)
    return points, totals


def _by_launcher(points: Sequence[Result]) -> dict[Key, list[Result]]:
    found = defaultdict(list)
    for point in points:
        found[launcher_of(point.key)].append(point)
    return found
