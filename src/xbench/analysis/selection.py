"""Choosing the two sets of rows to compare, so that like meets like."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from xbench.analysis.programs import read_identity
from xbench.analysis.ranking import Ranking, rankings
from xbench.analysis.results import Result, collect
from xbench.analysis.rows import StoredRow
from xbench.analysis.text import listing
from xbench.errors import UserError

# When two rounds ran on several: measured times, then modelled ones, then none.
DEVICE_PREFERENCE = ("ttnn", "emu", "sim")
MODELLED_DEVICE = "emu"
WORDS = {
    "device": "device",
    "chip": "chip",
    "arch": "architecture",
    "grid": "device grid",
    "dispatch": "dispatch",
    "model": "emulator's model",
    "instruments": "debugging code in the kernels",
}


def _agree(a: str, b: str) -> bool:
    """A profiler's file gives a grid only as a number of cores."""
    return a == b or b == _as_count(a) or a == _as_count(b)


def _as_count(fact: str) -> str | None:
    return f"{int(grid[1]) * int(grid[2])} cores" if (grid := re.fullmatch(r"(\d+)x(\d+)", fact)) else None


class Setup(NamedTuple):
    """What must be equal for times to be comparable, the timing method aside. None stands for any."""

    device: str | None = None
    chip: str | None = None
    arch: str | None = None
    grid: str | None = None
    dispatch: str | None = None
    model: str | None = None
    instruments: str | None = None

    def differences(self, other: "Setup") -> dict[str, str]:
        """In words, by field."""
        sides = zip(self._fields, self, other, strict=True)
        return {name: f"{WORDS[name]} ({a} against {b})" for name, a, b in sides if a and b and not _agree(a, b)}

    def describe(self) -> str:
        dispatch = f"{self.dispatch} dispatch" if self.dispatch not in (None, "none") else None
        extras = self.model and f"version {self.model}", None if self.instruments == "none" else self.instruments
        details = ", ".join(filter(None, (self.chip, self.grid, dispatch, *extras)))
        return f"{self.device or 'an unknown device'}{f' ({details})' if details else ''}"

    @property
    def hardware(self) -> "Setup":
        return Setup(self.device, self.chip, self.arch)


ANY = Setup()


@dataclass
class Side:
    name: str  # "round 2", or "reader=v2"
    setup: Setup
    rows: list[StoredRow]
    left_out: list[StoredRow] = field(default_factory=list)  # from other setups
    total_rows: list[StoredRow] = field(default_factory=list)

    @property
    def is_imported(self) -> bool:
        return bool(self.rows) and self.rows[-1].is_imported

    @cached_property
    def results(self) -> list[Result]:
        return collect(self.rows)

    @cached_property
    def totals(self) -> list[Result]:
        return collect(self.total_rows)

    @cached_property
    def rankings(self) -> dict[str, Ranking]:
        """The stages of a script do different work, so the quickest of them is not the best of anything."""
        programs = [result.rows[-1].xb_identity for result in self.results if result.is_scripts]
        has_stages = len({repr(read_identity(program).shapes) for program in programs if program}) > 1
        return {} if self.is_imported or has_stages else rankings(self.results)


_facts = attrgetter("device", "xb_chip", "arch", "device_grid", "dispatch", "device_version", "xb_instruments")


def _setup(facts: Sequence[str | None]) -> Setup:
    device, chip, arch, grid, dispatch, version, instruments = (fact or None for fact in facts)
    model = version if device == MODELLED_DEVICE else None
    return Setup(
        None if device == "auto" else device, chip, arch, grid, dispatch, model, instruments or (dispatch and "none")
    )


def setup_of(row: StoredRow) -> Setup:
    return _setup(_facts(row))


def setups(rows: Sequence[StoredRow], wanted: Setup = ANY) -> list[Setup]:
    """Those that rows ran on and that agree with `wanted`, the preferred device first and then the latest first."""
    found = [_setup(facts) for facts in dict.fromkeys(map(_facts, reversed(rows)))]
    # A point that never reached its device says little of it, and belongs with any setup that agrees.
    whole = [
        setup
        for setup in dict.fromkeys(found)
        if not any(other.count(None) < setup.count(None) and not other.differences(setup) for other in found)
    ]
    rank = {name: index for index, name in enumerate(DEVICE_PREFERENCE)}
    chosen = [setup for setup in whole if not setup.differences(wanted)]
    return sorted(chosen, key=lambda setup: rank.get(setup.device or "", len(rank)))


def side(name: str, rows: Sequence[StoredRow], setup: Setup) -> Side:
    others = {facts for facts in set(map(_facts, rows)) if _setup(facts).differences(setup)}
    points = [row for row in rows if not row.is_total]
    totals = [row for row in rows if row.is_total and _facts(row) not in others]
    if not others:
        return Side(name, setup, points, [], totals)
    own, left_out = ([row for row in points if (_facts(row) in others) == is_out] for is_out in (False, True))
    return Side(name, setup, own, left_out, totals)


def sides(names: Sequence[str], rows: Sequence[Sequence[StoredRow]], wanted: Setup) -> tuple[Side, Side]:
    """The rows of each that ran on one setup. If they share none, those of the two setups that differ least."""
    options = [setups(own, wanted) for own in rows]
    for name, found, own in zip(names, options, rows, strict=True):
        if not found:
            has = listing([setup.describe() for setup in setups(own)])
            asked = " and ".join(f"{WORDS[key]} '{value}'" for key, value in wanted._asdict().items() if value)
            raise UserError(f"{name} has no readable rows" + (f" from {asked}, only {has}." if has else "."))
    pairs = [(a, b) for b in options[1] for a in options[0]]
    a, b = min(pairs, key=lambda pair: (pair[0].device != pair[1].device, len(pair[0].differences(pair[1]))))
    return side(names[0], rows[0], a), side(names[1], rows[1], b)
