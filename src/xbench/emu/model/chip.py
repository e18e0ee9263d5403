"""The chips that the emulator can be."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from xbench.emu.model.costs import COSTS
from xbench.emu.model.version import MODEL_VERSION
from xbench.hardware.device_info import DeviceInfo, blackhole_coordinates

WIDTH, HEIGHT = 17, 12  # of the torus of routers
CLOCK_MHZ = 1350.0
TENSIX_COLUMNS = (1, 2, 3, 4, 5, 6, 7, 10, 11, 12, 13, 14, 15, 16)
TENSIX_ROWS = tuple(range(2, 12))
DRAM_COLUMNS = (0, 9)
# Each bank's router on NoC 0 and on NoC 1.
BANK_ROUTERS = (
    ((0, 11), (0, 1)),
    ((0, 2), (0, 10)),
    ((0, 9), (0, 4)),
    ((0, 5), (0, 7)),
    ((9, 11), (9, 1)),
    ((9, 3), (9, 10)),
    ((9, 8), (9, 4)),
    ((9, 6), (9, 7)),
)


@dataclass(frozen=True)
class Chip:
    """A Blackhole whose kernels see `cols` x `rows` cores and `banks` DRAM banks."""

    cols: int
    rows: int
    banks: int
    fused: tuple[int, int] = (7, 10)  # which columns are fused off varies by card; these are one real p150's

    def __post_init__(self) -> None:
        most = len(TENSIX_COLUMNS), len(TENSIX_ROWS), len(BANK_ROUTERS)
        if not all(1 <= n <= limit for n, limit in zip((self.cols, self.rows, self.banks), most, strict=True)):
            raise ValueError(
                f"a Blackhole has at most {most[0]}x{most[1]} cores and {most[2]} DRAM banks, "
                f"not {self.cols}x{self.rows} and {self.banks}"
            )

    @classmethod
    def like(cls, info: DeviceInfo) -> Chip:
        return cls(info.cols, info.rows, info.dram_banks)

    def info(self, device_id: int = 0) -> DeviceInfo:
        noc_x, noc_y = blackhole_coordinates(self.cols, self.rows)
        return DeviceInfo(
            "emu",
            device_id,
            MODEL_VERSION,
            "none",
            "modelled",
            noc_x,
            noc_y,
            clock_mhz=CLOCK_MHZ,
            dram_banks=self.banks,
        )

    @functools.cached_property
    def router_x(self) -> tuple[int, ...]:
        """The router column behind each x that a kernel can name. Fused columns take the last numbers."""
        fused = self.fused[: len(TENSIX_COLUMNS) - self.cols]
        working = [x for x in TENSIX_COLUMNS if x not in fused]
        routers = dict(zip(TENSIX_COLUMNS, [*working, *fused], strict=True))
        return tuple(routers.get(x, x) for x in range(WIDTH))

    @property
    def bank_routers(self) -> tuple[tuple[tuple[int, int], tuple[int, int]], ...]:
        return BANK_ROUTERS[: self.banks]

    def router(self, x: int, y: int) -> tuple[int, int]:
        """The router of the logical core (x, y)."""
        return self.router_x[TENSIX_COLUMNS[x]], TENSIX_ROWS[y]

    @staticmethod
    def kind_at(x: int, y: int) -> Literal["tensix", "dram", "other"]:
        """What sits at a router, working or not."""
        if x in DRAM_COLUMNS:
            return "dram"
        return "tensix" if x in TENSIX_COLUMNS and y in TENSIX_ROWS else "other"

    def to_core(self, costs: Mapping[str, float] = COSTS) -> Any:
        """This chip as the C++ core takes it."""
        from xbench.emu import _core

        cores = [(x, y) for y in TENSIX_ROWS[: self.rows] for x in TENSIX_COLUMNS[: self.cols]]
        return _core.NocChip(WIDTH, HEIGHT, cores, self.router_x, self.bank_routers, dict(costs))


CHIPS = {
    "p150": Chip(12, 10, 8),
    "p100": Chip(11, 10, 7, fused=(7, 16)),  # as the measured card's multicast times suggest
}
