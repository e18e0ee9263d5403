"""What planning knows of a device, and where a tensor is on it."""

from dataclasses import dataclass
from typing import Literal

from xbench.hardware.arch import Arch


@dataclass(frozen=True)
class DeviceInfo:
    """What planning and the stored rows need to know of a device."""

    kind: Literal["ttnn", "sim", "emu"]
    id: int
    version: str  # of ttnn, or of the model
    dispatch: str  # eth, worker, slow or none
    times: Literal["measured", "modelled", "absent"]
    noc_x: tuple[int, ...]  # the NoC coordinate that kernels use for each logical column
    noc_y: tuple[int, ...]  # and for each row
    arch: Arch
    # A device may differ from its architecture in these. Those left at 0 become the architecture's.
    dram_banks: int = 0
    clock_mhz: float = 0
    cb_base: int = 0
    l1_bytes: int = 0
    l1_small_bytes: int = 0  # set aside at the top of L1; tensors are allocated below it
    instruments: tuple[str, ...] = ()  # the variables that build extra code into its kernels

    def __post_init__(self) -> None:
        for name in ("dram_banks", "clock_mhz", "cb_base", "l1_bytes"):
            object.__setattr__(self, name, getattr(self, name) or getattr(self.arch, name))

    @property
    def cols(self) -> int:
        return len(self.noc_x)

    @property
    def rows(self) -> int:
        return len(self.noc_y)

    def as_opened(self) -> dict[str, str | None]:
        """The columns that depend on how it was opened, which a script decides for itself."""
        return {
            "device_grid": f"{self.cols}x{self.rows}",
            "dispatch": self.dispatch,
            "xb_instruments": ", ".join(self.instruments) or None,
        }


@dataclass(frozen=True)
class Placement:
    """Where a tensor is."""

    address: int
    accessor: tuple[int, ...]  # its TensorAccessorArgs words
    bank_bytes: int  # how much it takes from `address` on, in each bank or core
