"""Guard words: small tensors on both sides of a tensor, in every bank that it uses. They work on any device."""

from xbench.hardware.device_info import DeviceInfo
from xbench.hardware.tensors import Sharding, TensorSpec, round_up

WORD_BYTES = 4


def guards_of(spec: TensorSpec, words: int, device: DeviceInfo) -> tuple[TensorSpec, TensorSpec]:
    """In the order to allocate them around the tensor. Rounded up, so that alignment leaves no unguarded gap."""
    words = round_up(words, device.arch.dram_alignment // WORD_BYTES)
    if spec.sharding and spec.memory == "l1":
        banks, sharding = len(spec.sharding.cores), Sharding("height", (1, words), spec.sharding.cores)
    else:
        banks, sharding = device.dram_banks if spec.memory == "dram" else device.cols * device.rows, None
    # DRAM is allocated upwards and L1 downwards.
    sides = ("before", "after") if spec.memory == "dram" else ("after", "before")
    first, second = (
        TensorSpec(f"{spec.name}.{side}", (banks, words), "uint32", "row_major", spec.memory, sharding)
        for side in sides
    )
    return first, second
