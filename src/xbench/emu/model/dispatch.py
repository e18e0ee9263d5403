"""What dispatch adds to launches that follow each other in a trace. docs/internals/model.md explains it."""

from collections import defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from xbench.devices.base import Dispatched
from xbench.emu.model.costs import column_of
from xbench.hardware.arch import Arch
from xbench.hardware.program import ARG_BYTES, CB_BYTES, RING_BYTES, SEMAPHORE_BYTES, Program
from xbench.hardware.tensors import Core, ceil_div, rectangles

# In cycles: Blackhole's, then Wormhole's. `benchmarks/dispatch_error.py FOLDER --fit` writes them.
COSTS: dict[str, tuple[float, float]] = {
    "round_trip": (661, 503),  # from a program's end, by way of the dispatcher, to the next one's start
    "firmware": (26.3, 128),  # and more for each processor of a core that has to be started
    "fetch": (2350, 2520),  # the prefetcher's time for any program's commands
    "fetch_config": (318, 350),  # and more if it has args, CBs or semaphores
    "fetch_binary": (126, 66.2),
    "fetch_byte": (0.0328, 0.0743),
    "write": (1270, 2170),  # the dispatcher's time for any program
    "write_range": (586, 338),  # and for a launch message, CBs or args to one rectangle of cores
    "write_binary": (141, 97.3),  # to one rectangle
    "write_core": (31.3, 12.4),  # one core's own args
    "write_byte": (0.0129, 0.0511),
}
# A core keeps the launch messages of this many programs.
QUEUED_LAUNCHES = 7
# A sequence is repeated for at least this many launches before its period is read, and then while it is read.
SETTLING, COUNTED = 4 * QUEUED_LAUNCHES, 60


class Load(NamedTuple):
    """What dispatch has to send for one program. Cores that run the same kernels are a group."""

    processors: int  # of the core that uses the most
    binaries: int  # once for each group
    binary_bytes: int
    ranges: int  # launch messages, and sets of CBs, semaphores or args, once for each rectangle
    binary_writes: int  # once for each rectangle of each group
    binary_write_bytes: int
    arg_cores: int
    config_bytes: int  # of all args, CBs and semaphores
    ring_bytes: int  # on the core that needs the most


def costs_of(arch: Arch) -> dict[str, float]:
    return column_of(arch, COSTS)


def load_of(program: Program, sizes: Sequence[Sequence[int]]) -> Load:
    """`sizes` has the bytes of each kernel's binaries."""
    kernels = program.kernels
    numbers_at: dict[Core, list[int]] = defaultdict(list)
    for number, kernel in enumerate(kernels):
        for core in kernel.cores:
            numbers_at[core].append(number)
    groups: dict[tuple[int, ...], list[Core]] = defaultdict(list)
    for core, numbers in numbers_at.items():
        groups[tuple(numbers)].append(core)

    shared = [(cb.cores, CB_BYTES) for cb in program.cbs] + [(s.cores, SEMAPHORE_BYTES) for s in program.semaphores]
    shared += [(kernel.cores, ARG_BYTES * len(kernel.common_args)) for kernel in kernels if kernel.common_args]
    shared_ranges = {rectangle for cores, _ in shared for rectangle in rectangles(cores)}
    loads = [_load_of_group(program, sizes, *group) for group in groups.items()]
    total = Load(*map(sum, zip(*loads, strict=True)))
    return total._replace(
        processors=max(load.processors for load in loads),
        ranges=total.ranges + len(shared_ranges),
        config_bytes=total.config_bytes + sum(size * len(rectangles(cores)) for cores, size in shared),
        ring_bytes=max(load.ring_bytes for load in loads),
    )


def _load_of_group(
    program: Program, sizes: Sequence[Sequence[int]], numbers: Sequence[int], cores: Sequence[Core]
) -> Load:
    kernels = [program.kernels[number] for number in numbers]
    binaries = [size for number in numbers for size in sizes[number]]
    parts = len(rectangles(tuple(cores)))
    arg_cores = sum(any(kernel.runtime_args.get(core) for kernel in kernels) for core in cores)
    # All cores of a group have one layout, so each gets as many args as the one with the most.
    arg_bytes = ARG_BYTES * sum(max(len(kernel.runtime_args.get(core, ())) for core in cores) for kernel in kernels)
    return Load(
        processors=len(binaries),
        binaries=len(binaries),
        binary_bytes=sum(binaries),
        ranges=parts + bool(arg_cores),
        binary_writes=parts * len(binaries),
        binary_write_bytes=parts * sum(binaries),
        arg_cores=arg_cores,
        config_bytes=arg_cores * arg_bytes,
        ring_bytes=sum(binaries) + arg_bytes + ARG_BYTES * sum(len(kernel.common_args) for kernel in kernels),
    )


def dispatched(load: Load, kernels_us: float, costs: Mapping[str, float], clock_mhz: float) -> Dispatched:
    """The prefetcher and the dispatcher work side by side, so the slower of the two sets the pace."""
    fetch = (
        costs["fetch"]
        + costs["fetch_config"] * bool(load.config_bytes)
        + costs["fetch_binary"] * load.binaries
        + costs["fetch_byte"] * (load.binary_bytes + load.config_bytes)
    )
    binaries = costs["write_binary"] * load.binary_writes + costs["write_byte"] * load.binary_write_bytes
    config = costs["write_range"] * load.ranges + costs["write_core"] * load.arg_cores
    write = costs["write"] + binaries + config + costs["write_byte"] * load.config_bytes
    gap = costs["round_trip"] + costs["firmware"] * load.processors
    return Dispatched(kernels_us, gap / clock_mhz, max(fetch, write) / clock_mhz, binaries / clock_mhz, load.ring_bytes)


def period_us(launches: Sequence[Dispatched]) -> float:
    """What each repeat of these launches takes in a trace that repeats them."""
    trace = _Trace()
    settling, counted = (ceil_div(count, len(launches)) for count in (SETTLING, COUNTED))
    start = trace.run(launch for _ in range(settling) for launch in launches)
    end = trace.run(launch for _ in range(counted) for launch in launches)
    return round((end - start) / counted, 9)


class _Trace:
    """Dispatch sends programs while earlier ones run, as far ahead as the cores have room for them."""

    def __init__(self) -> None:
        self._sent = self._end = 0.0
        self._held: deque[tuple[float, int]] = deque()  # each launch's end, and its part of the ring
        self._held_bytes = 0

    def run(self, launches: Iterable[Dispatched]) -> float:
        """When the last one ends."""
        held = self._held
        for launch in launches:
            room_at = 0.0
            while held and (len(held) == QUEUED_LAUNCHES or self._held_bytes + launch.ring_bytes > RING_BYTES):
                room_at, freed = held.popleft()
                self._held_bytes -= freed
            self._sent = max(self._sent + launch.send, room_at + launch.gap + launch.send_binaries)
            self._end = max(self._sent, self._end + launch.gap) + launch.kernels
            held.append((self._end, launch.ring_bytes))
            self._held_bytes += launch.ring_bytes
        return self._end
