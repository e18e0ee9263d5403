"""Pairing the points of two rounds by their parameters."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from xbench.analysis.results import Result, names_of, untyped

Match = tuple[Result | None, Result | None]


def match(a: Sequence[Result], b: Sequence[Result], ignore: Collection[str] = ()) -> list[Match]:
    """Every point, in B's order and then the rest of A's, with its partner or None.

    Points with equal parameters pair first. The others pair on the parameters that both rounds have, less `ignore`.
    So if B sweeps a parameter that A lacks, each of its values is set against the one point of A. Where several
    points on both sides look alike, there is no telling which belong together, and none are paired.

    If each side has a parameter that the other lacks, one may be the other renamed, so their values must be equal.
    If there are more of them, there is no telling which became which.
    """
    unpaired = {result.key: result for result in a}
    partners = {result: [unpaired.pop(result.key)] for result in b if result.key in unpaired}
    only_a, only_b = exclusive_names(a, b, ignore) if unpaired and len(partners) < len(b) else ([], [])
    may_be_renamed = bool(only_a and only_b)
    if unpaired and (not may_be_renamed or len(only_a) == len(only_b) == 1):
        dropped = {*ignore} if may_be_renamed else {*ignore, *only_a, *only_b}
        left_in_a = _grouped(unpaired.values(), dropped, only_a)
        for key, in_b in _grouped([result for result in b if result not in partners], dropped, only_b).items():
            in_a = left_in_a.get(key, [])
            if min(len(in_a), len(in_b)) == 1:
                partners |= dict.fromkeys(in_b, in_a)
                for result in in_a:
                    del unpaired[result.key]
    pairs: list[Match] = [(partner, result) for result in b for partner in partners.get(result, (None,))]
    return pairs + [(result, None) for result in unpaired.values()]


def exclusive_names(a: Sequence[Result], b: Sequence[Result], ignore: Collection[str]) -> tuple[list[str], list[str]]:
    """The parameters that only A has, and those that only B has."""
    in_a, in_b = names_of(a), names_of(b)
    return [n for n in in_a if n not in (*in_b, *ignore)], [n for n in in_b if n not in (*in_a, *ignore)]


def _grouped(results: Iterable[Result], dropped: Collection[str], nameless: Collection[str]) -> dict[Any, list[Result]]:
    groups = defaultdict(list)
    for result in results:
        kept = ((name, value) for name, value in result.params.items() if name not in dropped)
        groups[frozenset((None if name in nameless else name, untyped(value)) for name, value in kept)].append(result)
    return groups
