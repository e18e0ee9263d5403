"""Sweep axes, and the points that they span. Points are made one at a time, so a long sweep takes no memory."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any

from xbench.errors import ExperimentError, UserError

MAX_POINTS = 1_000_000


class Sweeping(Enum):
    NONE = "a key with several values is a mistake"
    GIVEN = "only what the overrides sweep"
    ALL = "the experiment's `sweep` too"


@dataclass(frozen=True)
class Interval:
    """Any number between two, which only a search can explore."""

    low: float
    high: float


@dataclass(frozen=True)
class Axis:
    """Keys that change together. `columns` has each key's values, all equally many."""

    columns: Mapping[str, Sequence[Any]]

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def __getitem__(self, index: int) -> dict[str, Any]:
        return {key: values[index] for key, values in self.columns.items()}

    def only(self, keys: Collection[str]) -> "Axis | None":
        """The axis of just those keys, without the steps that then repeat."""
        kept = {key: values for key, values in self.columns.items() if key in keys}
        if len(kept) in (0, len(self.columns)):
            return self if kept else None
        steps = {repr(step): step for step in zip(*kept.values(), strict=True)}.values()
        return Axis(dict(zip(kept, zip(*steps, strict=True), strict=True)))


def count_points(axes: Sequence[Axis]) -> int:
    return math.prod(map(len, axes))


def combinations(axes: Sequence[Axis]) -> Iterator[dict[str, Any]]:
    """The last axis changes fastest."""
    if not axes:
        yield {}
        return
    for outer in combinations(axes[:-1]):
        for index in range(len(axes[-1])):
            yield outer | axes[-1][index]


def too_many(count: int) -> UserError:
    return UserError(
        f"This sweep has {count:,} points; the limit is {MAX_POINTS:,}. "
        "Narrow an axis, or look for the best point with search=METRIC."
    )


def read_sweep(section: Any, default_of: Callable[[str], Any], is_key: Callable[[str], bool]) -> list[Axis]:
    """A `sweep` section: key: values. Under a label that is no key, a mapping is zipped and a list holds points."""
    if not isinstance(section, dict):
        raise ExperimentError("sweep", f"must be a mapping of parameters to their values, not {section!r}.")
    axes: list[Axis] = []
    for name, given in section.items():
        label, where = str(name), f"sweep.{name}"
        if given is None:
            continue
        if isinstance(given, dict):
            columns = {str(key): values for key, values in given.items() if values is not None}
        elif isinstance(given, list) and given and all(isinstance(p, dict) for p in given) and not is_key(label):
            keys = dict.fromkeys(key for point in given for key in point)
            columns = {str(key): [p[key] if key in p else default_of(str(key)) for p in given] for key in keys}
        else:
            columns = {label: given}
        if not columns or not all(isinstance(values, list) and values for values in columns.values()):
            raise ExperimentError(where, f"must list its values, as in [1, 2, 4], not {given!r}.")
        if len({len(values) for values in columns.values()}) > 1:
            lengths = ", ".join(f"{key} has {len(values)}" for key, values in columns.items())
            raise ExperimentError(where, f"zipped keys need equally many values: {lengths}.")
        if repeated := [key for axis in axes for key in axis.columns if key in columns]:
            advice = "Remove one. To remove an inherited axis, set it to null under `sweep`."
            raise ExperimentError(where, f"'{repeated[0]}' is on two axes. {advice}")
        axes.append(Axis(columns))
    return axes
