"""Gives tensors their addresses and their TensorAccessorArgs words, as ttnn does."""

from bisect import bisect_right
from collections.abc import Sequence

from xbench.errors import Refused
from xbench.hardware import ttnn_words
from xbench.hardware.banks import in_pages, shard_cores, spread
from xbench.hardware.device_info import DeviceInfo, Placement
from xbench.hardware.tensors import Core, Sharding, TensorSpec, round_up

# Bits of an accessor's first word.
SHARDED = 1
IN_DRAM = 2


class Heap:
    """A stretch of addresses that is the same in every bank. A tensor takes the first gap that it fits."""

    def __init__(self, label: str, addresses: range, downwards: bool) -> None:
        self.addresses = addresses
        self._label, self._downwards = label, downwards
        self.taken_bytes = 0
        self._gaps = [addresses] if addresses else []  # in order

    def gaps(self) -> list[range]:
        return self._gaps[:] or [range(0)]

    def allocate(self, spec: TensorSpec, info: DeviceInfo) -> Placement:
        self.take(placement := self.find_room(spec, info))
        return placement

    def find_room(self, spec: TensorSpec, info: DeviceInfo) -> Placement:
        # L1 tensors too start on a DRAM boundary, so that they are congruent with DRAM pages.
        size = round_up(spread(spec, info).bank_bytes, info.arch.dram_alignment)
        gap = next((gap for gap in (reversed(self._gaps) if self._downwards else self._gaps) if len(gap) >= size), None)
        if gap is None:
            earlier = f", and earlier tensors take {self.taken_bytes:,}" if self.taken_bytes else ""
            laid, widest = spread(spec, info), max(map(len, self.gaps()))
            banks = len(spec.sharding.cores) if spec.sharding else _bank_count(spec, info)
            whole = laid.bank_bytes * banks if spec.sharding else spec.pages * laid.stride
            room = len(self.addresses), self.taken_bytes, widest
            raise Refused(
                ttnn_words.out_of_memory(spec.memory.upper(), whole, banks, size, *room),
                f"tensor '{spec.name}' does not fit: it needs {size:,} bytes of each {self._label}, "
                f"which has {len(self.addresses):,} for tensors{earlier}",
            )
        address = gap.stop - size if self._downwards else gap.start
        return Placement(address, _accessor(spec, info), size)

    def take(self, placement: Placement) -> None:
        start, stop = placement.address, placement.address + placement.bank_bytes
        at = self._gaps_up_to(start) - 1
        left = filter(None, (range(self._gaps[at].start, start), range(stop, self._gaps[at].stop)))
        self._gaps[at : at + 1] = left
        self.taken_bytes += placement.bank_bytes

    def free(self, placement: Placement) -> None:
        start, stop = placement.address, placement.address + placement.bank_bytes
        first = end = self._gaps_up_to(start)
        if first and self._gaps[first - 1].stop == start:
            first -= 1
            start = self._gaps[first].start
        if end < len(self._gaps) and self._gaps[end].start == stop:
            stop = self._gaps[end].stop
            end += 1
        self._gaps[first:end] = [range(start, stop)]
        self.taken_bytes -= placement.bank_bytes

    def _gaps_up_to(self, address: int) -> int:
        return bisect_right(self._gaps, address, key=lambda gap: gap.start)


def empty_heaps(info: DeviceInfo) -> dict[str, Heap]:
    """By a tensor's `memory`. `l1_small` is what ttnn sets aside at the top of L1."""
    small_start = info.l1_bytes - round_up(info.l1_small_bytes, info.arch.dram_alignment)
    return {
        "dram": Heap("DRAM bank", range(info.arch.dram_base, info.arch.dram_end), downwards=False),
        "l1": Heap("core's L1", range(info.cb_base, small_start), downwards=True),
        "l1_small": Heap("core's L1_SMALL", range(small_start, info.l1_bytes), downwards=True),
    }


def place(specs: Sequence[TensorSpec], info: DeviceInfo) -> dict[str, Placement]:
    """On an empty device, next to each other and in order: upwards in DRAM, downwards in L1."""
    heaps = empty_heaps(info)
    return {spec.name: heaps[spec.memory].allocate(spec, info) for spec in specs}


def _bank_count(spec: TensorSpec, info: DeviceInfo) -> int:
    return info.dram_banks if spec.memory == "dram" else info.cols * info.rows


def _accessor(spec: TensorSpec, info: DeviceInfo) -> tuple[int, ...]:
    flags = IN_DRAM if spec.memory == "dram" else 0
    stride = spread(spec, info).stride
    if spec.sharding:
        return flags | SHARDED, stride, *_shard_words(spec, spec.sharding, info)
    return flags, stride


def _shard_words(spec: TensorSpec, sharding: Sharding, info: DeviceInfo) -> tuple[int, ...]:
    """The rank, the number of cores, the tensor's and a shard's shape in pages, then the cores, two to a word."""
    rows, columns = in_pages(spec, spec.matrix)
    shard_rows, shard_columns = in_pages(spec, sharding.shape)
    # ttnn folds the two dimensions into one when each shard is a run of consecutive pages.
    if shard_columns == columns or (shard_rows == 1 and columns % shard_columns == 0) or rows == shard_rows == 1:
        shapes: tuple[int, ...] = (rows * columns, shard_rows * shard_columns)
    else:
        shapes = (rows, columns, shard_rows, shard_columns)
    halves = [_holder_word(spec, core, info) for core in shard_cores(spec, sharding)]
    pairs = (low | high << 16 for low, high in zip(halves[::2], [*halves[1::2], 0], strict=False))
    return len(shapes) // 2, len(halves), *shapes, *pairs


def _holder_word(spec: TensorSpec, core: Core, info: DeviceInfo) -> int:
    """A core's coordinates on the NoC, or a DRAM bank's number in the place of x."""
    about = f"tensor '{spec.name}' has a shard"
    if spec.memory == "dram":
        if not (0 <= core.x < info.dram_banks and core.y == 0):
            raise Refused(
                ttnn_words.no_bank(core, "DRAM"),
                f"{about} in DRAM bank {core}; the banks are (0, 0) to ({info.dram_banks - 1}, 0)",
            )
        return core.x << 8
    if not (0 <= core.x < info.cols and 0 <= core.y < info.rows):
        raise Refused(
            ttnn_words.no_bank(core, "L1"), f"{about} on core {core}, outside the {info.cols}x{info.rows} grid"
        )
    return info.noc_x[core.x] << 8 | info.noc_y[core.y]
