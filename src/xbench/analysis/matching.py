"""Pairing the points of two rounds by their parameters."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from xbench.analysis.results import Key, Result, names_of

Match = tuple[Result | None, Result | None]


def match(a: Sequence[Result], b: Sequence[Result], ignore: Collection[str] = ()) -> list[Match]:
    """Every point, in B's order and then the rest of A's, with its partner or None.

    Points with equal parameters pair first. The others pair on the parameters that both rounds have, less `ignore`.
    So if B sweeps a parameter that A lacks, each of its values is set against the one point of A. Where several
    points on both sides look alike, there is no telling which belong together, and none are paired.
    """
    exact = {point.key: point for point in a}
    partners: dict[Result, list[Result]] = {point: [exact.pop(point.key)] for point in b if point.key in exact}
    if exact and len(partners) < len(b):
        dropped = set(names_of(a)).symmetric_difference(names_of(b)).union(ignore)
        left_in_a = _grouped(exact.values(), dropped)
        for key, in_b in _grouped([point for point in b if point not in partners], dropped).items():
            in_a = left_in_a.get(key, [])
            if min(len(in_a), len(in_b)) == 1:
                partners |= dict.fromkeys(in_b, in_a)
                for point in in_a:
                    del exact[point.key]
    pairs: list[Match] = [(partner, point) for point in b for partner in partners.get(point, (None,))]
    return pairs + [(point, None) for point in exact.values()]


def _grouped(points: Collection[Result], dropped: Collection[str]) -> dict[Key, list[Result]]:
    groups = defaultdict(list)
    for point in points:
        groups[frozenset(item for item in point.key if item[0] not in dropped)].append(point)
    return groups
