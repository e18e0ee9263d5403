"""The chips that the emulator can be."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from xbench.emu.model.costs import costs_of
from xbench.emu.model.version import MODEL_VERSION
from xbench.hardware.arch import BLACKHOLE, WORMHOLE, Arch, Router
from xbench.hardware.device_info import DeviceInfo


@dataclass(frozen=True)
class Chip:
    """One card's chip, whose kernels see `cols` x `rows` cores and `banks` DRAM banks."""

    arch: Arch
    cols: int
    rows: int
    banks: int
    fused: tuple[int, ...] = ()  # router columns or rows, as the architecture has it. They vary by card
    fused_bank: int | None = None  # which DRAM bank is missing, if one is and it is not the last
    calibrated: Mapping[str, float] = field(default_factory=dict, hash=False)  # costs in place of the architecture's
    version: str = MODEL_VERSION
    notes: tuple[str, ...] = ()  # for the user, about the file that it came from

    def __post_init__(self) -> None:
        arch = self.arch
        most = len(arch.noc_x), len(arch.noc_y), arch.dram_banks
        if not all(1 <= n <= limit for n, limit in zip((self.cols, self.rows, self.banks), most, strict=True)):
            raise ValueError(
                f"a {arch.label} has at most {most[0]}x{most[1]} cores and {most[2]} DRAM banks, "
                f"not {self.cols}x{self.rows} and {self.banks}"
            )
        lines, used = self.fusable
        if len(set(self.fused) & set(lines)) < len(self.fused) or len(self.fused) > len(lines) - used:
            raise ValueError(
                f"fused must be at most {len(lines) - used} different {arch.fuses} of {list(lines)}, "
                f"not {list(self.fused)}"
            )
        if self.fused_bank not in (None, *self.fusable_banks):
            raise ValueError(f"fused_bank cannot be {self.fused_bank} on a {arch.label} with {self.banks} DRAM banks")

    @classmethod
    def usual(cls, arch: Arch, cols: int, rows: int, banks: int) -> Chip:
        """With the fused lines of the named chip that is nearest in size, or as many as the grid leaves room for."""
        named = (chip for chip in CHIPS.values() if chip.arch is arch)
        nearest = min(named, key=lambda chip: (abs(chip.banks - banks), abs(chip.cols * chip.rows - cols * rows)))
        whole = cls(arch, cols, rows, banks)
        lines, used = whole.fusable
        return replace(whole, fused=nearest.fused[: len(lines) - used])

    @property
    def fusable(self) -> tuple[tuple[int, ...], int]:
        """The router columns or rows of which some are fused off, and how many of them the grid takes."""
        arch = self.arch
        return (arch.tensix_columns, self.cols) if arch.fuses == "columns" else (arch.tensix_rows, self.rows)

    @property
    def fusable_banks(self) -> range:
        """Banks that come in pairs are never fused off."""
        lacks_one = self.banks < self.arch.dram_banks and not any(self.arch.bank_offsets)
        return range(self.banks if lacks_one else 0)

    def info(self, device_id: int = 0) -> DeviceInfo:
        noc_x, noc_y = self.arch.coordinates(self.cols, self.rows)
        return DeviceInfo("emu", device_id, self.version, "none", "modelled", noc_x, noc_y, self.arch, self.banks)

    @property
    def costs(self) -> dict[str, float]:
        return {**costs_of(self.arch), **self.calibrated}

    @functools.cached_property
    def router_x(self) -> tuple[int, ...]:
        """The router column behind each x that a kernel can name."""
        fused = self.fused if self.arch.fuses == "columns" else ()
        return _translation(self.arch.noc_x, self.arch.tensix_columns, fused)

    @functools.cached_property
    def router_y(self) -> tuple[int, ...]:
        fused = self.fused if self.arch.fuses == "rows" else ()
        return _translation(self.arch.noc_y, self.arch.tensix_rows, fused)

    @property
    def bank_routers(self) -> tuple[tuple[Router, Router], ...]:
        working = [routers for bank, routers in enumerate(self.arch.bank_routers) if bank != self.fused_bank]
        return tuple(working[: self.banks])

    def router(self, x: int, y: int) -> Router:
        """The router of the logical core (x, y)."""
        return self.router_x[self.arch.noc_x[x]], self.router_y[self.arch.noc_y[y]]

    def kind_at(self, x: int, y: int) -> Literal["tensix", "dram", "other"]:
        """What sits at a router, working or not."""
        if (x, y) in self.arch.dram_routers:
            return "dram"
        return "tensix" if x in self.arch.tensix_columns and y in self.arch.tensix_rows else "other"

    def to_core(self) -> Any:
        """This chip as the C++ core takes it."""
        from xbench.emu import _core

        noc_x, noc_y = self.arch.coordinates(self.cols, self.rows)
        cores = [(x, y) for y in noc_y for x in noc_x]
        return _core.NocChip(self.arch, cores, self.router_x, self.router_y, self.bank_routers, self.costs)


def _translation(names: Sequence[int], lines: Sequence[int], fused: Sequence[int]) -> tuple[int, ...]:
    """Along one axis, the routers behind kernels' coordinates. Fused lines take the last of the cores' `names`."""
    working = [line for line in lines if line not in fused]
    routers = dict(zip(names, [*working, *sorted(fused)], strict=True))
    return tuple(routers.get(name, min(name, lines[-1])) for name in range(names[-1] + 1))


CHIPS = {
    "p150": Chip(BLACKHOLE, 12, 10, 8, fused=(7, 10)),  # as on one real card
    "p100": Chip(BLACKHOLE, 11, 10, 7, fused=(7, 16)),  # as the measured card's multicast times suggest
    "n150": Chip(WORMHOLE, 8, 8, 12, fused=(7,)),  # a measured card's multicast times put one among rows 4 to 9
    "n300": Chip(WORMHOLE, 8, 7, 12, fused=(7, 10)),  # the example in Tenstorrent's documentation
}
