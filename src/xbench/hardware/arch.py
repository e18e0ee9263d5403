"""Everything that differs between Tenstorrent's architectures. emu/model/costs.py adds what things cost on each."""

from dataclasses import dataclass
from typing import Any, Literal

from xbench.errors import NoDevice

Router = tuple[int, int]  # x and y, as NoC 0 counts them
KIB = 1024
GIB = 2**30


@dataclass(frozen=True, eq=False, repr=False)
class Arch:
    name: str  # ttnn's, which rows store
    label: str  # for messages
    define: str  # by which kernels know it
    clock_mhz: float

    # The torus of routers, and what sits on it.
    width: int
    height: int
    tensix_columns: tuple[int, ...]
    tensix_rows: tuple[int, ...]
    dram_routers: frozenset[Router]
    fuses: Literal["columns", "rows"]  # what a card has lost some of
    # What kernels call each logical column and row. They skip the fused ones, so they are the same on every card.
    noc_x: tuple[int, ...]
    noc_y: tuple[int, ...]
    flit_bytes: int
    packet_bytes: int

    bank_routers: tuple[tuple[Router, Router], ...]  # each DRAM bank's, on NoC 0 and on NoC 1
    bank_offsets: tuple[int, ...]  # where each bank starts in the NoC addresses of its routers
    bank_gbps: float  # the peak of one, by the data sheet
    dram_base: int  # ttnn allocates from here
    dram_end: int  # to here, the end of a bank
    # Of pages and tensors. The two ends of a DRAM read must also be congruent modulo `dram_alignment`, and those of
    # any other transfer modulo `l1_alignment`.
    dram_alignment: int
    l1_alignment: int

    l1_bytes: int
    cb_base: int
    ram_bytes: int  # of a data-movement processor, for its stack and statics
    ncrisc_code_bytes: int | None  # where NCRISC runs from a memory of its own
    max_cbs: int
    max_semaphores: int = 16
    max_runtime_args: int = 4094  # for one kernel on one core, common args included

    def __repr__(self) -> str:
        return f"Arch({self.name})"

    def __reduce_ex__(self, _: object) -> tuple[Any, ...]:
        """There is one of each, in a worker too, so `is` compares them."""
        return arch_named, (self.name,)

    @property
    def dram_banks(self) -> int:
        """How many there are with none fused off."""
        return len(self.bank_routers)

    def coordinates(self, cols: int, rows: int) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """`noc_x` and `noc_y` of a grid of this size."""
        return self.noc_x[:cols], self.noc_y[:rows]


_BLACKHOLE_COLUMNS = (*range(1, 8), *range(10, 17))
BLACKHOLE = Arch(
    name="blackhole",
    label="Blackhole",
    define="ARCH_BLACKHOLE",
    clock_mhz=1350.0,
    width=17,
    height=12,
    tensix_columns=_BLACKHOLE_COLUMNS,
    tensix_rows=tuple(range(2, 12)),
    dram_routers=frozenset((x, y) for x in (0, 9) for y in range(12)),
    fuses="columns",
    noc_x=_BLACKHOLE_COLUMNS,
    noc_y=tuple(range(2, 12)),
    flit_bytes=64,
    packet_bytes=16 * KIB,
    bank_routers=(
        ((0, 11), (0, 1)),
        ((0, 2), (0, 10)),
        ((0, 9), (0, 4)),
        ((0, 5), (0, 7)),
        ((9, 11), (9, 1)),
        ((9, 3), (9, 10)),
        ((9, 8), (9, 4)),
        ((9, 6), (9, 7)),
    ),
    bank_offsets=(0,) * 8,
    bank_gbps=64.0,
    dram_base=0x100080,
    dram_end=0xFF000000,
    dram_alignment=64,
    l1_alignment=16,
    l1_bytes=1536 * KIB,
    cb_base=0x1B480,
    ram_bytes=8 * KIB,
    ncrisc_code_bytes=None,
    max_cbs=64,
)

_WORMHOLE_BANKS = ((0, 11), (0, 1), (0, 5), (0, 7), (5, 1), (5, 11), (5, 2), (5, 9), (5, 8), (5, 3), (5, 5), (5, 7))
WORMHOLE = Arch(
    name="wormhole_b0",
    label="Wormhole",
    define="ARCH_WORMHOLE",
    clock_mhz=1000.0,
    width=10,
    height=12,
    tensix_columns=(1, 2, 3, 4, 6, 7, 8, 9),
    tensix_rows=(1, 2, 3, 4, 5, 7, 8, 9, 10, 11),
    dram_routers=frozenset([*((0, y) for y in (0, 1, 5, 6, 7, 11)), *((5, y) for y in range(12))]),
    fuses="rows",
    noc_x=tuple(range(18, 26)),
    noc_y=tuple(range(18, 28)),
    flit_bytes=32,
    packet_bytes=8 * KIB,
    bank_routers=tuple((router, router) for router in _WORMHOLE_BANKS),
    bank_offsets=(0, GIB) * 6,
    bank_gbps=24.0,
    dram_base=0x100040,
    dram_end=GIB,
    dram_alignment=32,
    l1_alignment=16,
    l1_bytes=1464 * KIB,
    cb_base=0x19D60,
    ram_bytes=4 * KIB,
    ncrisc_code_bytes=16 * KIB,
    max_cbs=32,
)

ARCHS = {arch.name: arch for arch in (BLACKHOLE, WORMHOLE)}


def arch_named(name: str) -> Arch:
    if name not in ARCHS:
        raise NoDevice(f"this chip's architecture is {name}, and xbench knows only {' and '.join(ARCHS)}")
    return ARCHS[name]
