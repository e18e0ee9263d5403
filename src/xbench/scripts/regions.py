"""The allocated parts of a device's memory, as one launch sees them. The work does not grow with their number."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

from xbench.hardware.device_info import DeviceInfo, Placement
from xbench.hardware.tensors import TensorSpec
from xbench.scripts.files import KernelFiles
from xbench.scripts.fingerprint import Fingerprint
from xbench.scripts.reading import Call, Region, read_call

Span = tuple[int, int]


def holder(spans: Sequence[Span], address: int) -> Span | None:
    before = bisect_right(spans, (address + 1,))
    return spans[before - 1] if before and address < spans[before - 1][1] else None


def runs(spans: Sequence[Span], pointers: Iterable[int], neighbours: int = 0) -> Iterator[tuple[Span, bool]]:
    """A span that is pointed into stays one, and so do its neighbours on each side. Those between are joined."""
    cuts = {0, len(spans)}
    for after, is_held in {(bisect_right(spans, (at + 1,)), holder(spans, at) is not None) for at in pointers}:
        cuts.update(range(max(after - is_held - neighbours, 0), min(after + neighbours, len(spans)) + 1))
    return (((spans[first][0], spans[end - 1][1]), end == first + 1) for first, end in pairwise(sorted(cuts)))


def as_bytes(memory: Any, span: Span, info: DeviceInfo, name: str | None = None) -> Region:
    """With one row for each bank."""
    start, end = span
    banks = info.dram_banks if memory == "dram" else info.cols * info.rows
    spec = TensorSpec(name or f"at {start:#x} in {memory.upper()}", (banks, end - start), "uint8", memory=memory)
    return Region(spec, Placement(start, (), end - start))


def read_with_regions(
    tensors: Sequence[Any], descriptor: Any, regions: Callable[[set[int]], list[Region]], files: KernelFiles
) -> Call:
    """`regions` gives them for some pointers. Any large number among the kernels' args may be one."""
    pointers = {each.buffer_address() or 0 for each in (*tensors, *descriptor.cbs)}
    call = read_call(tensors, descriptor, regions(pointers), files)
    return call._replace(regions=regions(pointers.union(Fingerprint(call._replace(regions=())).large.tolist())))
