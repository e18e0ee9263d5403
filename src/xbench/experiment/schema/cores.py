"""The grid, and the ways to name some of its cores."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from xbench.errors import Invalid, Refused
from xbench.experiment.schema import values
from xbench.hardware import ttnn_words
from xbench.hardware.device_info import DeviceInfo
from xbench.hardware.tensors import Core, ceil_div


class Share(NamedTuple):
    start: int
    count: int  # type: ignore[assignment]


class GridSize(NamedTuple):
    cols: int
    rows: int


@dataclass(frozen=True)
class GridCore:
    """What formulas know as `core`."""

    x: int
    y: int
    index: int
    grid_cores: int

    def share(self, items: int) -> Share:
        """This core's part of the items. The first cores take the remainder."""
        if values.integer(items) < 0:
            raise ValueError(f"cannot share out {items} items")
        each, remainder = divmod(values.integer(items), self.grid_cores)
        return Share(self.index * each + min(self.index, remainder), each + (self.index < remainder))

    def __iter__(self) -> Iterator[int]:
        return iter((self.x, self.y))


class Grid:
    """The first `count` cores, row by row, of `cols` columns."""

    def __init__(self, cols: int, count: int) -> None:
        self.size = GridSize(min(cols, count), ceil_div(count, cols))
        self.members = tuple(GridCore(i % cols, i // cols, i, count) for i in range(count))
        self.by_core = {Core(member.x, member.y): member for member in self.members}
        self.cores = tuple(self.by_core)

    @classmethod
    def on(cls, device: DeviceInfo, value: Any) -> "Grid":
        form = grid_form(value)
        available = f"the device's {device.cols}x{device.rows}"
        if isinstance(form, int):
            if not 1 <= form <= device.cols * device.rows:
                raise Refused(
                    ttnn_words.no_core((0, device.rows)),
                    f"a grid of the first {form} cores does not fit in {available}",
                )
            return cls(device.cols, form)
        cols, rows = form
        if cols < 1 or rows < 1:
            raise Invalid(f"a grid of {cols}x{rows} is empty")
        if cols > device.cols or rows > device.rows:
            raise Refused(
                ttnn_words.no_core((cols - 1, rows - 1)), f"a grid of {cols}x{rows} is larger than {available}"
            )
        return cls(cols, cols * rows)

    def select(self, value: Any) -> tuple[Core, ...]:
        """The cores that a `cores` key names, sorted by row and then by column."""
        form = core_set_form(value)
        if isinstance(form, list):
            chosen = [self._numbered(item) if isinstance(item, int) else item for item in form]
        elif "first" in form:
            chosen = [self._numbered(index) for index in range(form["first"])]
        else:
            x0, y0, x1, y1 = form["rect"]
            self._check_inside([Core(x0, y0), Core(x1, y1)])
            chosen = [Core(x, y) for y in range(y0, y1 + 1) for x in range(x0, x1 + 1)]
        self._check_inside(chosen)
        return tuple(sorted(set(chosen), key=lambda core: (core.y, core.x)))

    def _numbered(self, index: int) -> Core:
        if not 0 <= index < len(self.cores):
            raise Invalid(f"the grid has {len(self.cores)} cores, so none has number {index}")
        return self.cores[index]

    def _check_inside(self, cores: list[Core]) -> None:
        for core in cores:
            if core not in self.by_core:
                raise Invalid(f"core {core} is outside the {self.size.cols}x{self.size.rows} grid")


def grid_form(value: Any) -> int | tuple[int, int]:
    if isinstance(value, dict) and value:
        return values.keys(value, {"first": values.integer})["first"]
    if not isinstance(values.plain(value), list):
        raise values.refused(value, "[cols, rows] or {first: n}")
    return values.pair(value)


def core_set_form(value: Any) -> list[int | Core] | dict[str, Any]:
    value = values.plain(value)
    if isinstance(value, dict) and len(value) == 1:
        return values.keys(value, {"first": values.integer, "rect": values.listed(values.integer, 4)})
    if not isinstance(value, list):
        raise values.refused(value, "a list of cores, {rect: [x0, y0, x1, y1]}, {first: n} or a formula on `core`")
    return [
        Core(*values.pair(list(item))) if isinstance(item, list | GridCore) else values.integer(item) for item in value
    ]


def noc_coordinates(device: DeviceInfo, *position: Any) -> list[int]:
    """Takes x and y, or one core."""
    x, y = values.pair(list(position[0]) if len(position) == 1 else position)
    if not (0 <= x < device.cols and 0 <= y < device.rows):
        raise Refused(
            ttnn_words.no_core((x, y)), f"core ({x}, {y}) is outside the device's {device.cols}x{device.rows} grid"
        )
    return [device.noc_x[x], device.noc_y[y]]
