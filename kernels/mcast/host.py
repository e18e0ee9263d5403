"""Plans the sends of mcast, and describes its failures."""

from collections.abc import Sequence
from itertools import combinations_with_replacement, product
from numbers import Integral
from typing import NamedTuple

import numpy as np

from xbench import Skip

Cell = tuple[int, int]


class Send(NamedTuple):
    corners: tuple[int, int, int, int]  # logical min x, min y, max x, max y
    receivers: int
    to_sender: bool


def plan(kind: str, sender: Sequence[int], receivers: Sequence[Sequence[int]], cols: int, rows: int) -> list[Send]:
    origin = _cell("sender", sender, cols, rows)
    cells: list[Cell] = []
    for receiver in receivers:
        cell = _cell("receiver", receiver, cols, rows)
        if cell in cells:
            raise Skip(f"receiver {cell} is listed twice")
        cells.append(cell)
    if not cells:
        raise Skip("there is no receiver")
    if kind == "unicast":
        groups = [frozenset([cell]) for cell in cells]
    elif kind == "rectangles":
        groups = _fewest(_largest_groups(set(cells), origin), cells)
    else:
        raise Skip(f"plan is rectangles or unicast, not {kind}")
    return [Send(_corners(group), len(group), origin in group) for group in groups]


def _cell(role: str, core: Sequence[int], cols: int, rows: int) -> Cell:
    if not isinstance(core, Sequence) or len(core) != 2 or not all(isinstance(n, Integral) for n in core):
        raise Skip(f"{role} {core} is not a core; write it as [x, y]")
    x, y = map(int, core)
    if not (0 <= x < cols and 0 <= y < rows):
        raise Skip(f"{role} {(x, y)} is off the {cols}x{rows} grid")
    return x, y


def _corners(group: frozenset[Cell]) -> tuple[int, int, int, int]:
    xs, ys = zip(*group, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def _largest_groups(receivers: set[Cell], sender: Cell) -> list[frozenset[Cell]]:
    """The receivers of each rectangle that cannot grow. One may span the sender, which a plain multicast passes by."""
    allowed = receivers | {sender}
    left, top, right, bottom = _corners(frozenset(receivers))
    groups: set[frozenset[Cell]] = set()
    for x0, x1 in combinations_with_replacement(range(left, right + 1), 2):
        run: set[Cell] = set()
        for y in range(top, bottom + 2):
            line = set(product(range(x0, x1 + 1), [y]))
            if y <= bottom and line <= allowed:
                run |= line & receivers
            elif run:
                groups.add(frozenset(run))
                run = set()
    return sorted((group for group in groups if not any(group < other for other in groups)), key=_corners)


def _fewest(groups: list[frozenset[Cell]], receivers: list[Cell]) -> list[frozenset[Cell]]:
    """A smallest cover. Rectangles may overlap: a core that is sent the same words twice comes to no harm."""
    from scipy.optimize import LinearConstraint, milp

    reaches = np.array([[cell in group for group in groups] for cell in receivers], float)
    once_each = np.ones(len(groups))
    chosen = milp(once_each, integrality=once_each, constraints=LinearConstraint(reaches, lb=1)).x
    return [group for group, taken in zip(groups, chosen, strict=True) if taken > 0.5]


def outside(shape: tuple[int, int], receiver_rows: list[int], count: int) -> np.ndarray:
    """Which words of the destination no send may touch."""
    mask = np.ones(shape, bool)
    mask[receiver_rows, :count] = False
    return mask


def describe_failure(
    actual: np.ndarray,
    expect: np.ndarray,
    iteration: int,
    receivers: Sequence[Sequence[int]],
    noc_coordinates: Sequence[Sequence[int]],
) -> str:
    wrong = actual != expect
    row, position = np.argwhere(wrong)[0].tolist()
    failed_rows = np.flatnonzero(wrong.any(axis=1)).tolist()
    failed = [f"{tuple(receivers[n])} at NoC {tuple(noc_coordinates[n])}" for n in failed_rows]
    return (
        f"iteration {iteration}, receiver {tuple(receivers[row])}, word {position}: "
        f"got 0x{actual[row, position]:08x}, expected 0x{expect[row, position]:08x}. "
        f"Failed receivers: {', '.join(failed)}"
    )
