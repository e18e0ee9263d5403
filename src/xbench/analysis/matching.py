"""Pairing the points of two rounds by their parameters."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

from xbench.analysis.programs import Identity, partners, read_identity
from xbench.analysis.results import Key, Result, launcher_of, untyped
from xbench.analysis.signatures import Launched, counterparts, read_signature
from xbench.analysis.totals import INPUTS, PROGRAM, REGION, SCRIPT

Match = tuple[Result | None, Result | None]


class Keyed(Protocol):
    key: Key
    params: dict[str, Any]


P = TypeVar("P", bound=Keyed)


@dataclass(eq=False)
class _Launcher:
    """A script with its arguments, or a test."""

    key: Key
    params: dict[str, Any]
    programs: list[Result] = field(default_factory=list)


def match(a: Sequence[Result], b: Sequence[Result], ignore: Collection[str] = ()) -> list[Match]:
    """Every point, in B's order and then the rest of A's, with its partner or None.

    Scripts and tests pair by their parameters, and then their programs by what they are.
    """
    if PROGRAM in ignore or not any(each.is_scripts and PROGRAM in each.params for each in (*a, *b)):
        return by_parameters(a, b, {*ignore, INPUTS, REGION})
    paired = by_parameters(_launchers(a), _launchers(b), {*ignore, INPUTS, *[SCRIPT] * _is_half_imported(a, b)})
    found = [pair for two in paired for pair in _programs(*(one.programs if one else [] for one in two))]
    return sorted(found, key=lambda pair: pair[1] is None)


def _launchers(results: Sequence[Result]) -> list[_Launcher]:
    found: dict[Key, _Launcher] = {}
    for result in results:
        key = launcher_of(result.key)
        params = {name: value for name, value in result.params.items() if name not in (PROGRAM, REGION)}
        found.setdefault(key, _Launcher(key, params)).programs.append(result)
    return list(found.values())


def _programs(a: Sequence[Result], b: Sequence[Result]) -> Iterator[Match]:
    if _is_half_imported(a, b):
        found = counterparts(*({result: _launched(result) for result in side} for side in (a, b)))
    else:
        found = partners(*(_identities(side, by_order=not all(map(_is_known, (*a, *b)))) for side in (a, b)))
    yield from ((found.get(result), result) for result in b)
    taken = set(found.values())
    yield from ((result, None) for result in a if result not in taken)


def _is_half_imported(a: Sequence[Result], b: Sequence[Result]) -> bool:
    return bool(a and b) and a[0].rows[-1].is_imported != b[0].rows[-1].is_imported


def _launched(result: Result) -> Launched:
    row = result.rows[-1]
    return Launched(read_signature(row.xb_signature), row.xb_region, row.xb_launches or 0)


def _is_known(result: Result) -> bool:
    return bool(result.rows[-1].xb_identity) or PROGRAM not in result.params


def _identities(results: Sequence[Result], by_order: bool) -> Mapping[Result, Identity]:
    """Where a side's rows do not say what their programs are, order counts, but only if there are as many."""
    found, count = {}, sum(PROGRAM in result.params for result in results) * by_order
    for result in results:
        if by_order or not (stored := result.rows[-1].xb_identity):
            found[result] = Identity([f"{result.params.get(PROGRAM)} of {count}"], [], {})
        else:
            identity = read_identity(stored)
            found[result] = identity._replace(traits={REGION: result.params.get(REGION, ""), **identity.traits})
    return found


def by_parameters(a: Sequence[P], b: Sequence[P], ignore: Collection[str]) -> list[tuple[P | None, P | None]]:
    """Points with equal parameters pair first.

    The others pair on the parameters that both rounds have, less `ignore`.
    So if B sweeps a parameter that A lacks, each of its values is set against the one point of A. Where several
    points on both sides look alike, there is no telling which belong together, and none are paired.

    If each side has a parameter that the other lacks, one may be the other renamed, so their values must be equal.
    If there are more of them, there is no telling which became which.
    """
    unpaired = {result.key: result for result in a}
    found = {result: [unpaired.pop(result.key)] for result in b if result.key in unpaired}
    only_a, only_b = exclusive_names(a, b, ignore) if unpaired and len(found) < len(b) else ([], [])
    may_be_renamed = bool(only_a and only_b)
    if unpaired and (not may_be_renamed or len(only_a) == len(only_b) == 1):
        dropped = {*ignore} if may_be_renamed else {*ignore, *only_a, *only_b}
        left_in_a = _grouped(unpaired.values(), dropped, only_a)
        for key, in_b in _grouped([result for result in b if result not in found], dropped, only_b).items():
            in_a = left_in_a.get(key, [])
            if min(len(in_a), len(in_b)) == 1:
                found |= dict.fromkeys(in_b, in_a)
                for result in in_a:
                    del unpaired[result.key]
    pairs: list[tuple[P | None, P | None]] = [(partner, each) for each in b for partner in found.get(each, [None])]
    return pairs + [(result, None) for result in unpaired.values()]


def exclusive_names(a: Sequence[Keyed], b: Sequence[Keyed], ignore: Collection[str]) -> tuple[list[str], list[str]]:
    """The parameters that only A has, and those that only B has."""
    in_a, in_b = ([*dict.fromkeys(name for each in side for name in each.params)] for side in (a, b))
    ignore = {*ignore, SCRIPT, REGION, INPUTS}
    return [n for n in in_a if n not in (*in_b, *ignore)], [n for n in in_b if n not in (*in_a, *ignore)]


def _grouped(results: Iterable[P], dropped: Collection[str], nameless: Collection[str]) -> dict[Any, list[P]]:
    groups = defaultdict(list)
    for result in results:
        kept = ((name, value) for name, value in result.params.items() if name not in dropped)
        groups[frozenset((None if name in nameless else name, untyped(value)) for name, value in kept)].append(result)
    return groups
