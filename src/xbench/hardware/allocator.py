"""Gives tensors their addresses and their TensorAccessorArgs words, as ttnn would on an empty device."""

from collections.abc import Sequence

from xbench.errors import Invalid
from xbench.hardware.banks import in_pages, shard_cores, spread
from xbench.hardware.device_info import DeviceInfo, Placement
from xbench.hardware.tensors import Sharding, TensorSpec, round_up

# Bits of an accessor's first word.
SHARDED = 1
IN_DRAM = 2


def place(specs: Sequence[TensorSpec], info: DeviceInfo) -> dict[str, Placement]:
    """Next to each other, in order: upwards in DRAM, downwards in L1."""
    arch = info.arch
    alignment = arch.dram_alignment  # L1 tensors too, so that they are congruent with DRAM pages
    dram_top = arch.dram_base
    l1_bottom = l1_end = info.l1_bytes - round_up(info.l1_small_bytes, alignment)
    placements = {}
    for spec in specs:
        _, slots, stride = spread(spec, info)
        size = round_up(slots * stride, alignment)
        if spec.memory == "dram":
            _check_room(spec, size, "DRAM bank", arch.dram_end - arch.dram_base, taken=dram_top - arch.dram_base)
            address, dram_top = dram_top, dram_top + size
        else:
            _check_room(spec, size, "core's L1", l1_end - info.cb_base, taken=l1_end - l1_bottom)
            address = l1_bottom = l1_bottom - size
        if spec.sharding:
            accessor = (SHARDED, stride, *_shard_words(spec, spec.sharding, info))
        else:
            accessor = (IN_DRAM if spec.memory == "dram" else 0, stride)
        placements[spec.name] = Placement(address, accessor, size)
    return placements


def _check_room(spec: TensorSpec, size: int, bank: str, capacity: int, taken: int) -> None:
    if size > capacity - taken:
        earlier = f", and earlier tensors take {taken:,}" if taken else ""
        raise Invalid(
            f"tensor '{spec.name}' does not fit: it needs {size:,} bytes of each {bank}, "
            f"which has {capacity:,} for tensors{earlier}"
        )


def _shard_words(spec: TensorSpec, sharding: Sharding, info: DeviceInfo) -> tuple[int, ...]:
    """The rank, the number of cores, the tensor's and a shard's shape in pages, then the cores, two to a word."""
    for core in sharding.cores:
        if not (0 <= core.x < info.cols and 0 <= core.y < info.rows):
            raise Invalid(f"tensor '{spec.name}' has a shard on core {core}, outside the {info.cols}x{info.rows} grid")
    rows, columns = in_pages(spec, spec.matrix)
    shard_rows, shard_columns = in_pages(spec, sharding.shape)
    # ttnn folds the two dimensions into one when each shard is a run of consecutive pages.
    if shard_columns == columns or (shard_rows == 1 and columns % shard_columns == 0) or rows == shard_rows == 1:
        shapes: tuple[int, ...] = (rows * columns, shard_rows * shard_columns)
    else:
        shapes = (rows, columns, shard_rows, shard_columns)
    halves = [info.noc_x[core.x] << 8 | info.noc_y[core.y] for core in shard_cores(spec, sharding)]
    pairs = (low | high << 16 for low, high in zip(halves[::2], [*halves[1::2], 0], strict=False))
    return len(shapes) // 2, len(halves), *shapes, *pairs
