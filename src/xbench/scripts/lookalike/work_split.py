"""Listing cores, and dealing work out to them."""

import itertools
from typing import Any

from xbench.scripts.lookalike.binding import Refusal, word
from xbench.scripts.lookalike.cores import CoreCoord, CoreRange, CoreRangeSet, rectangle, walk


def corerange_to_cores(
    core_range_set: CoreRangeSet, max_cores: int | None = None, row_wise: bool = False
) -> list[CoreCoord]:
    return [CoreCoord(place) for each in core_range_set.ranges() for place in walk(each, row_wise)][:max_cores]


def grid_to_cores(*args: Any, **keywords: Any) -> list[CoreCoord]:
    if "num_cores" in keywords or (args and not isinstance(args[0], CoreCoord | tuple)):
        return _first_of_grid(*args, **keywords)
    return _between(*args, **keywords)


def _first_of_grid(num_cores: int, grid_size_x: int, grid_size_y: int, row_wise: bool = False) -> list[CoreCoord]:
    return corerange_to_cores(_whole(CoreCoord(grid_size_x, grid_size_y)), num_cores, row_wise)


def _between(start: CoreCoord, end: CoreCoord, row_wise: bool = False) -> list[CoreCoord]:
    return [CoreCoord(place) for place in walk(CoreRange(start, end), row_wise)]


def num_cores_to_corerangeset(target_num_cores: int, grid_size: CoreCoord, row_wise: bool = False) -> CoreRangeSet:
    return _stretch(_whole(grid_size), 0, word(target_num_cores), row_wise)


def num_cores_to_corerangeset_in_subcoregrids(
    start_core: CoreCoord, target_num_cores: int, sub_core_grids: CoreRangeSet, row_wise: bool = False
) -> CoreRangeSet:
    if not sub_core_grids.contains(start_core):
        raise Refusal(f"The start core, {start_core}, must be one of {sub_core_grids}")
    first = corerange_to_cores(sub_core_grids, None, row_wise).index(start_core)
    return _stretch(sub_core_grids, first, word(target_num_cores), row_wise)


def split_work_to_cores(
    core_grid: Any = None, units_to_divide: Any = None, row_wise: bool = False, *, grid_size: Any = None
) -> tuple[int, CoreRangeSet, CoreRangeSet, CoreRangeSet, int, int]:
    """How many cores work, and which; then the two groups of them, and the units for each core of a group."""
    grid = core_grid if isinstance(core_grid, CoreRangeSet) else _whole(core_grid or grid_size)
    nobody = CoreRangeSet([])
    if word(units_to_divide) == 0:
        return 0, nobody, nobody, nobody, 0, 0
    if grid.empty():
        raise Refusal("Core grid must contain at least one core")
    count = min(word(units_to_divide), grid.num_cores())
    working = _stretch(grid, 0, count, row_wise)
    share, busier = divmod(word(units_to_divide), count)
    if not busier:
        return count, working, working, nobody, share, 0
    groups = _stretch(grid, 0, busier, row_wise), _stretch(grid, busier, count - busier, row_wise)
    return count, working, *groups, share + 1, share


def _whole(grid_size: CoreCoord) -> CoreRangeSet:
    size = CoreCoord(grid_size)
    return CoreRangeSet([rectangle(0, 0, size.x - 1, size.y - 1)])


def _stretch(grid: CoreRangeSet, first: int, count: int, row_wise: bool) -> CoreRangeSet:
    """`count` cores from the grid's `first` on. In each of its ranges, the whole lines make one rectangle."""
    if first + count > grid.num_cores():
        raise Refusal(f"Target number of cores {count} is greater than the {grid.num_cores() - first} available")
    lines = [(each, place[row_wise], place) for each in grid.ranges() for place in walk(each, row_wise)]
    ranges = []
    for within, taken in itertools.groupby(lines[first : first + count], lambda entry: entry[0]):
        length = within.grid_size().x if row_wise else within.grid_size().y
        runs = [[place for *_, place in run] for _, run in itertools.groupby(taken, lambda entry: entry[1])]
        whole = [run for run in runs if len(run) == length]
        head, tail = ([runs[end]] if len(runs[end]) < length else [] for end in (0, -1))
        pieces = runs if not whole else [*head, [whole[0][0], whole[-1][-1]], *tail]
        ranges += [rectangle(*piece[0], *piece[-1]) for piece in pieces]
    return CoreRangeSet(ranges)
