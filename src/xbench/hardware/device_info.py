"""What planning knows of a device, and where a tensor is on it."""

from dataclasses import dataclass
from typing import Literal

DRAM_ALIGNMENT = 64
L1_ALIGNMENT = 16


@dataclass(frozen=True)
class DeviceInfo:
    """What planning and the stored rows need to know of a device. The defaults are Blackhole's."""

    kind: Literal["ttnn", "sim", "emu"]
    id: int
    version: str  # of ttnn, or of the model
    dispatch: str  # eth, worker, slow or none
    times: Literal["measured", "modelled", "absent"]
    noc_x: tuple[int, ...]  # the NoC coordinate that kernels use for each logical column
    noc_y: tuple[int, ...]  # and for each row
    arch: str = "blackhole"
    clock_mhz: float = 1350.0
    dram_banks: int = 8
    cb_base: int = 0x1B480
    l1_bytes: int = 1_572_864
    l1_small_bytes: int = 0  # set aside at the top of L1; tensors are allocated below it

    @property
    def cols(self) -> int:
        return len(self.noc_x)

    @property
    def rows(self) -> int:
        return len(self.noc_y)


def blackhole_coordinates(cols: int, rows: int) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """`noc_x` and `noc_y` of a Blackhole grid. Columns 8 and 9 hold no Tensix cores."""
    return tuple(x + 1 if x < 7 else x + 3 for x in range(cols)), tuple(y + 2 for y in range(rows))


@dataclass(frozen=True)
class Placement:
    """Where a tensor is."""

    address: int
    accessor: tuple[int, ...]  # its TensorAccessorArgs words
    bank_bytes: int  # how much it takes from `address` on, in each bank or core
