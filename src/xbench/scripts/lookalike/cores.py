"""Cores, rectangles of them, and sets of rectangles."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from xbench.scripts.lookalike.binding import Explained, Refusal, one_of, word


@dataclass(frozen=True, init=False, eq=False)
class CoreCoord:
    x: int
    y: int

    def __init__(self, x: Any, y: Any = None, /) -> None:
        if y is None:
            x, y = (x.x, x.y) if isinstance(x, CoreCoord) else one_of(tuple)(x)
        vars(self).update(x=word(x), y=word(y))

    def __eq__(self, other: object) -> bool:
        return (self.x, self.y) == ((other.x, other.y) if isinstance(other, CoreCoord) else other)

    def __hash__(self) -> int:
        return hash((self.x, self.y))

    def __repr__(self) -> str:
        return f"{self.x}-{self.y}"


@dataclass(frozen=True, kw_only=True)
class CoreGrid:
    x: int
    y: int

    @property
    def num_cores(self) -> int:
        return self.x * self.y

    def __repr__(self) -> str:
        return f"ttnn.CoreGrid(x={self.x}, y={self.y})"


@dataclass(frozen=True)
class CoreRange(Explained):
    start: CoreCoord
    end: CoreCoord

    def __post_init__(self) -> None:
        vars(self).update(start=CoreCoord(self.start), end=CoreCoord(self.end))
        if self.end.x < self.start.x or self.end.y < self.start.y:
            raise Refusal(f"Invalid core range: it starts at {self.start} and ends at {self.end}")

    def grid_size(self) -> CoreCoord:
        return CoreCoord(self.end.x - self.start.x + 1, self.end.y - self.start.y + 1)

    def contains(self, core: CoreCoord | CoreRange | CoreRangeSet) -> bool:
        return places(core) <= places(self)

    def __repr__(self) -> str:
        return f"[{self.start} - {self.end}]"


class CoreRangeSet(Explained):
    """The order of its ranges matters: shards and work are dealt out in it."""

    def __init__(self, core_ranges: Iterable[CoreRange]) -> None:
        ranges = [one_of(CoreRange)(each) for each in core_ranges]
        self._ranges = tuple(sorted(ranges, key=_corners) if isinstance(core_ranges, set | frozenset) else ranges)
        self._places = frozenset(place for each in ranges for place in walk(each))
        if len(self._places) < sum(len(places(each)) for each in ranges):
            raise Refusal(f"Cannot create a CoreRangeSet of ranges that overlap: {self}")

    def ranges(self) -> list[CoreRange]:
        return list(self._ranges)

    def size(self) -> int:
        return len(self._ranges)

    def num_cores(self) -> int:
        return len(self._places)

    def empty(self) -> bool:
        return not self._ranges

    def contains(self, core: CoreCoord | CoreRange | CoreRangeSet) -> bool:
        return places(core) <= self._places

    def bounding_box(self) -> CoreRange:
        if self.empty():
            raise Refusal("Cannot get bounding_box of an empty CoreRangeSet")
        xs, ys = zip(*self._places, strict=True)
        return rectangle(min(xs), min(ys), max(xs), max(ys))

    def merge(self, other: CoreRangeSet) -> CoreRangeSet:
        return _covering(self._places | places(other))

    def subtract(self, other: CoreRangeSet, /) -> CoreRangeSet:
        left = _covering(self._places).ranges()
        for hole in _covering(places(other)).ranges():
            left = [piece for each in left for piece in _around(each, hole)]
        return CoreRangeSet(left)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CoreRangeSet) and self._ranges == other._ranges

    def __hash__(self) -> int:
        return hash(self._ranges)

    def __repr__(self) -> str:
        return f"{{{', '.join(map(repr, self._ranges))}}}"


def rectangle(left: int, top: int, right: int, bottom: int) -> CoreRange:
    return CoreRange(CoreCoord(left, top), CoreCoord(right, bottom))


def walk(cores: CoreRange, row_wise: bool = False) -> Iterator[tuple[int, int]]:
    xs, ys = range(cores.start.x, cores.end.x + 1), range(cores.start.y, cores.end.y + 1)
    return ((x, y) for y in ys for x in xs) if row_wise else itertools.product(xs, ys)


def places(cores: CoreCoord | CoreRange | CoreRangeSet) -> frozenset[tuple[int, int]]:
    if isinstance(cores, CoreRangeSet):
        return cores._places
    return frozenset(walk(cores if isinstance(cores, CoreRange) else CoreRange(cores, cores)))


def _corners(cores: CoreRange) -> tuple[int, int, int, int]:
    return cores.start.x, cores.start.y, cores.end.x, cores.end.y


def _covering(wanted: frozenset[tuple[int, int]]) -> CoreRangeSet:
    """Each run of cores in a row, joined with the runs of the same columns below it."""
    tops: dict[tuple[int, int, int], int] = {}  # by left, right and bottom
    for y, left in sorted((y, x) for x, y in wanted if (x - 1, y) not in wanted):
        right = next(x for x in itertools.count(left) if (x + 1, y) not in wanted)
        tops[left, right, y] = tops.pop((left, right, y - 1), y)
    return CoreRangeSet({rectangle(left, top, right, bottom) for (left, right, bottom), top in tops.items()})


def _around(whole: CoreRange, hole: CoreRange) -> list[CoreRange]:
    """What is left and right of the hole, then above and below it."""
    shared = places(whole) & places(hole)
    if not shared:
        return [whole]
    (left, top), (right, bottom) = min(shared), max(shared)
    x0, y0, x1, y1 = _corners(whole)
    pieces = (x0, y0, left - 1, y1), (right + 1, y0, x1, y1), (left, y0, right, top - 1), (left, bottom + 1, right, y1)
    return [rectangle(*piece) for piece in pieces if piece[0] <= piece[2] and piece[1] <= piece[3]]
