"""Choosing the two sets of rows to compare, so that like meets like."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, NamedTuple

from xbench.analysis.points import hashable, parameters
from xbench.analysis.text import listing, show
from xbench.errors import UserError, suggest
from xbench.report.attempts import Attempt
from xbench.report.catalog import History
from xbench.terminal import counted

# When two rounds ran on several: measured times, then modelled ones, then none.
DEVICE_PREFERENCE = ("ttnn", "emu", "sim")
MODELLED_DEVICE = "emu"


class Incomparable(UserError):
    """Two sets of rows differ in more than their code."""


class Setup(NamedTuple):
    """What must be equal for times to be comparable, the timing method aside. None where a row does not say."""

    device: str | None
    arch: str | None
    grid: str | None
    dispatch: str | None
    model: str | None

    def differences(self, other: "Setup") -> list[str]:
        words = ("device", "architecture", "device grid", "dispatch", "emulator's model")
        return [
            f"{word} ({a} against {b})" for word, a, b in zip(words, self, other, strict=True) if a and b and a != b
        ]

    def describe(self) -> str:
        dispatch = f"{self.dispatch} dispatch" if self.dispatch not in (None, "none") else None
        details = ", ".join(filter(None, (self.grid, dispatch, self.model and f"version {self.model}")))
        return f"{self.device or 'an unknown device'}{f' ({details})' if details else ''}"


@dataclass
class Side:
    name: str  # "round 2", or "reader=v2"
    setup: Setup
    attempts: list[Attempt]
    left_out: int = 0  # rows from other setups


_facts = attrgetter("device", "arch", "device_grid", "dispatch", "device_version")


def _model(version: str | None) -> str | None:
    """The first release stored a hash of the emulator's files in place of a declared version."""
    return "model-1" if version and re.fullmatch("model-[0-9a-f]{12}", version) else version


def _setup(facts: Sequence[str | None]) -> Setup:
    device, arch, grid, dispatch, version = (fact or None for fact in facts)
    known = device if device != "auto" else None
    return Setup(known, arch, grid, dispatch, _model(version) if device == MODELLED_DEVICE else None)


def setups(attempts: Sequence[Attempt], device: str | None = None) -> list[Setup]:
    """Those that rows ran on, the preferred device first and then the latest first."""
    found = [_setup(facts) for facts in dict.fromkeys(map(_facts, reversed(attempts)))]
    # A point that never reached its device says little of it, and belongs with any setup that agrees.
    whole = [
        setup
        for setup in dict.fromkeys(found)
        if not any(other.count(None) < setup.count(None) and not other.differences(setup) for other in found)
    ]
    rank = {name: index for index, name in enumerate(DEVICE_PREFERENCE)}
    chosen = [setup for setup in whole if device is None or setup.device == device]
    return sorted(chosen, key=lambda setup: rank.get(setup.device or "", len(rank)))


def side(name: str, attempts: Sequence[Attempt], setup: Setup) -> Side:
    agreeing = {facts for facts in set(map(_facts, attempts)) if not _setup(facts).differences(setup)}
    rows = [attempt for attempt in attempts if _facts(attempt) in agreeing]
    return Side(name, setup, rows, len(attempts) - len(rows))


def sides(names: Sequence[str], rows: Sequence[Sequence[Attempt]], device: str | None) -> tuple[Side, Side]:
    """The rows of each that ran on one setup. If they share none, those of the two setups that differ least."""
    options = [setups(attempts, device) for attempts in rows]
    for name, found, attempts in zip(names, options, rows, strict=True):
        if not found:
            has = listing([setup.describe() for setup in setups(attempts)])
            raise UserError(f"{name} has no readable rows" + (f" from device '{device}', only {has}." if has else "."))
    pairs = [(a, b) for b in options[1] for a in options[0]]
    a, b = min(pairs, key=lambda pair: (pair[0].device != pair[1].device, len(pair[0].differences(pair[1]))))
    return side(names[0], rows[0], a), side(names[1], rows[1], b)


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
) -> tuple[str, list[str], list[list[Attempt]]]:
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
