"""From what the user asked for to a comparison, or to the reason why there is none."""

import json
import shlex
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from xbench.analysis.comparison import Comparison, compare_sides
from xbench.analysis.results import hashable, names_of, parameters
from xbench.analysis.rows import StoredRow
from xbench.analysis.selection import Incomparable, setups, sides
from xbench.analysis.statistics import Thresholds
from xbench.analysis.text import listing, show
from xbench.errors import UserError, suggest
from xbench.results.history import Catalog, History
from xbench.results.reading import FOR_COMPARING
from xbench.terminal import counted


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


def choose_rounds(history: History, a: str | None, b: str | None, device: str | None) -> tuple[str, str, str | None]:
    """The rounds A and B, and the device if that decided. B defaults to the last round, and A to the one before."""
    if a is not None and b is not None:
        if a == b:
            raise UserError(f"Both rounds are '{a}'. To compare two values within a round, use --by PARAMETER.")
        return a, b, device
    if a is not None:
        history.attempts(a)
    rounds = history.rounds
    later = [b] if b is not None else rounds[::-1]
    for last in later:
        for setup in setups(history.attempts(last), device):
            earlier = [a] if a is not None else rounds[: rounds.index(last)][::-1]
            for first in earlier:
                if first != last and setups(history.attempts(first), setup.device):
                    return first, last, setup.device
    others = [name for name in rounds if name not in (a, b)]
    if not others or len(rounds) < 2:
        raise UserError(
            f"'{history.exp}' has only one round, '{rounds[0]}'. Change a kernel and run it again, "
            "or compare two values of a parameter with --by PARAMETER."
        )
    # No device has two rounds. Comparing the last two will say how they differ.
    b = others.pop() if b is None else b
    return others.pop() if a is None else a, b, device


def split_by(
    history: History, name: str, a: Any, b: Any, round: str | None
) -> tuple[str, list[str], list[list[StoredRow]]]:
    """The round (by default the last that has both values), and the names and rows of the two values' sides."""
    if (a is None) != (b is None):
        raise UserError(f"Give two values of '{name}', or none if it has just two.")
    problems = []
    for candidate in history.rounds[::-1] if round is None else [round]:
        attempts = history.attempts(candidate)
        points = {text: parameters(text)[0] for text in dict.fromkeys(attempt.xb_params for attempt in attempts)}
        values = {hashable(params[name]): params[name] for params in points.values() if name in params}
        chosen = list(values) if a is None else [_find(typed, values) for typed in (a, b)]
        if len(chosen) == 2 and all(key in values for key in chosen):
            if chosen[0] == chosen[1]:
                raise UserError(f"Both values of '{name}' are {show(values[chosen[0]])}.")
            texts = [{t for t, p in points.items() if name in p and hashable(p[name]) == key} for key in chosen]
            rows = [[attempt for attempt in attempts if attempt.xb_params in wanted] for wanted in texts]
            return candidate, [f"{name}={show(values[key])}" for key in chosen], rows
        where = f"Round '{candidate}' of '{history.exp}'"
        if values:
            shown = listing([show(value) for value in values.values()])
            problems.append(f"{where} has {counted(len(values), 'value')} of '{name}': {shown}. Name two that it has.")
        else:
            known = {known for params in points.values() for known in params}
            problems.append(f"{where} has no parameter '{name}'.{suggest(name, known)}")
        if a is None and len(values) > 2:
            raise UserError(problems[-1])
    raise UserError(problems[0])


def _find(typed: Any, values: dict[Any, Any]) -> Any:
    """The key of a value that may have been typed as text: v1, 0x4000, true, [A,B]."""
    if not isinstance(typed, str):
        return hashable(typed)
    for key, value in values.items():
        if typed.replace(", ", ",") in (show(value), show(value).replace('"', "")) or typed == value:
            return key
    with suppress(ValueError):
        return int(typed, 0)
    with suppress(ValueError):
        return hashable(json.loads(typed.lower()))
    return typed


def _has_ok(attempts: Sequence[StoredRow]) -> bool:
    return any(attempt.status == "ok" for attempt in attempts)
