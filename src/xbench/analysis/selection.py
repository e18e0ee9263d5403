"""Choosing the two sets of rows to compare, so that like meets like."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from xbench.analysis.rows import StoredRow
from xbench.analysis.text import listing
from xbench.errors import UserError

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
    attempts: list[StoredRow]
    left_out: int = 0  # rows from other setups


_facts = attrgetter("device", "arch", "device_grid", "dispatch", "device_version")


def _model(version: str | None) -> str | None:
    """The first release stored a hash of the emulator's files in place of a declared version."""
    return "model-1" if version and re.fullmatch("model-[0-9a-f]{12}", version) else version


def _setup(facts: Sequence[str | None]) -> Setup:
    device, arch, grid, dispatch, version = (fact or None for fact in facts)
    known = device if device != "auto" else None
    return Setup(known, arch, grid, dispatch, _model(version) if device == MODELLED_DEVICE else None)


def setups(attempts: Sequence[StoredRow], device: str | None = None) -> list[Setup]:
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


def side(name: str, attempts: Sequence[StoredRow], setup: Setup) -> Side:
    agreeing = {facts for facts in set(map(_facts, attempts)) if not _setup(facts).differences(setup)}
    rows = [attempt for attempt in attempts if _facts(attempt) in agreeing]
    return Side(name, setup, rows, len(attempts) - len(rows))


def sides(names: Sequence[str], rows: Sequence[Sequence[StoredRow]], device: str | None) -> tuple[Side, Side]:
    """The rows of each that ran on one setup. If they share none, those of the two setups that differ least."""
    options = [setups(attempts, device) for attempts in rows]
    for name, found, attempts in zip(names, options, rows, strict=True):
        if not found:
            has = listing([setup.describe() for setup in setups(attempts)])
            raise UserError(f"{name} has no readable rows" + (f" from device '{device}', only {has}." if has else "."))
    pairs = [(a, b) for b in options[1] for a in options[0]]
    a, b = min(pairs, key=lambda pair: (pair[0].device != pair[1].device, len(pair[0].differences(pair[1]))))
    return side(names[0], rows[0], a), side(names[1], rows[1], b)
