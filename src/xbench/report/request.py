"""From what the user asked for to a comparison, or to the reason why there is none."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from xbench.analysis.comparison import Comparison, compare_sides
from xbench.analysis.points import names_of
from xbench.analysis.selection import Incomparable, choose_rounds, sides, split_by
from xbench.analysis.statistics import Thresholds
from xbench.analysis.text import listing
from xbench.errors import UserError, suggest
from xbench.report.attempts import FOR_COMPARING, Attempt
from xbench.report.catalog import Catalog


def find_comparison(
    outputs: Path,
    exp: str,
    a: Any,
    b: Any,
    *,
    by: str | None,
    round: str | None,
    device: str | None,
    ignore: Sequence[str],
    force: bool,
    thresholds: Thresholds,
) -> Comparison:
    history = Catalog(outputs).history(exp, FOR_COMPARING)
    notes = []
    if by is not None:
        round, names, rows = split_by(history, by, a, b, round)
        names = [f"{name} in round {round}" for name in names]
    elif round is not None:
        raise UserError("--round goes with --by. To compare two rounds, name them after the experiment.")
    else:
        given = [None if name is None else str(name) for name in (a, b)]
        first, last, device = choose_rounds(history, given[0], given[1], device)
        names, rows = [f"round {first}", f"round {last}"], [history.attempts(first), history.attempts(last)]
        if b is None and (later := [r for r in history.rounds[history.rounds.index(last) + 1 :] if r != first]):
            notes.append(f"Later rounds are passed over, having no partner on the same device: {listing(later)}.")
        if a is None and not _has_ok(rows[0]):
            before = history.rounds[: history.rounds.index(first)]
            if worked := next((name for name in reversed(before) if _has_ok(history.attempts(name))), None):
                command = shlex.join(["xbench", "compare", exp, worked, last])
                notes.append(f"No point of round {first} is ok. For the last round with one: {command}")
    comparison = compare_sides(*sides(names, rows, device), thresholds, force=force, ignore=ignore, by=by)
    known = names_of(comparison.points_a + comparison.points_b)
    for name in ignore:
        if name not in known:
            raise UserError(f"Cannot ignore '{name}': neither side has such a parameter.{suggest(name, known)}")
    if comparison.obstacles:
        differences = f"{names[0]} and {names[1]} differ in {' and '.join(comparison.obstacles)}"
        if not force:
            again = "Run both alike" if by else f"`xbench rerun {exp}` runs two rounds again, alike"
            raise Incomparable(f"Not compared: {differences}. {again}; --force compares them as they are.")
        notes.append(f"Compared although {differences}.")
    comparison.notes[:0] = notes
    return comparison


def _has_ok(attempts: Sequence[Attempt]) -> bool:
    return any(attempt.status == "ok" for attempt in attempts)
