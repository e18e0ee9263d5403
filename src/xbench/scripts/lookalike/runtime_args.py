"""Kernels' args: lists that hold only words, and each core's list, as `args[x][y]`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, SupportsIndex

from xbench.scripts.lookalike.binding import Refusal, word
from xbench.scripts.lookalike.cores import CoreCoord


class VectorUInt32(list[int]):
    def __init__(self, values: Iterable[Any] = ()) -> None:
        super().__init__(values if isinstance(values, VectorUInt32) else map(word, values))

    def append(self, value: Any) -> None:
        super().append(word(value))

    def insert(self, index: SupportsIndex, value: Any) -> None:
        super().insert(index, word(value))

    def extend(self, values: Iterable[Any]) -> None:
        super().extend(VectorUInt32(values))

    def __setitem__(self, index: Any, value: Any) -> None:
        super().__setitem__(index, VectorUInt32(value) if isinstance(index, slice) else word(value))


class RuntimeArgs:
    def __init__(self) -> None:
        self._by_core: dict[tuple[int, int], VectorUInt32] = {}

    def __getitem__(self, x: int) -> RuntimeArgsColProxy:
        return RuntimeArgsColProxy(self._by_core, word(x))

    def __len__(self) -> int:
        return len(self._by_core)

    def __iter__(self) -> Iterator[tuple[CoreCoord, VectorUInt32]]:
        return iter(self.to_list())

    def append(self, coord: CoreCoord, values: Iterable[int]) -> None:
        core = CoreCoord(coord)
        self[core.x][core.y] = values

    def get(self, idx: int) -> tuple[CoreCoord, VectorUInt32]:
        return self.to_list()[idx]

    def to_list(self) -> list[tuple[CoreCoord, VectorUInt32]]:
        return [(CoreCoord(place), values) for place, values in self._by_core.items()]

    def clear(self) -> None:
        self._by_core.clear()


class RuntimeArgsColProxy:
    def __init__(self, by_core: dict[tuple[int, int], VectorUInt32], x: int) -> None:
        self._by_core, self._x = by_core, x

    def __getitem__(self, y: int) -> VectorUInt32:
        if (self._x, y) not in self._by_core:
            raise IndexError(f"No runtime args found for CoreCoord({self._x}, {y})")
        return self._by_core[self._x, y]

    def __setitem__(self, y: int, values: Iterable[int]) -> None:
        self._by_core[self._x, word(y)] = VectorUInt32(values)

    def append(self, y: int, value: int) -> None:
        self.extend(y, [value])

    def extend(self, y: int, values: Iterable[int]) -> None:
        self._by_core.setdefault((self._x, word(y)), VectorUInt32()).extend(values)


def as_runtime_args(given: RuntimeArgs | Iterable[Any]) -> RuntimeArgs:
    """A copy, which is also made from pairs of a core and its args."""
    args = RuntimeArgs()
    if isinstance(given, RuntimeArgs):
        args._by_core = {place: VectorUInt32(values) for place, values in given._by_core.items()}
        return args
    for pair in given:
        if len(pair) != 2 or not isinstance(pair[0], CoreCoord | tuple):
            raise Refusal("runtime_args must be a RuntimeArgs, or a list of (CoreCoord, args) pairs")
        args.append(*pair)
    return args
