"""The points of `noc` and `stream` that `xbench calibrate` measures. They share a few kernels, to compile less."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from xbench.emu.model.chip import Chip

Case = dict[str, Any]
OPS = ("read", "write")
MULTICASTS = ("multicast", "multicast_linked")
SMALL, TILE = 64, 2048
STAGES = ((True, False), (False, True), (True, True))  # whether a stream reads, and whether it writes


def cases_to_fit(chip: Chip) -> list[Case]:
    return [*_calls(chip), *_multicasts(chip), *_neighbours(chip), *_dram(chip), *_contention(chip)]


def cases_to_hold_out(chip: Chip) -> list[Case]:
    """Other sizes, counts and places, which show whether the fit holds beyond its own points."""
    block, grid = (0, 0, 3, 3), (0, 0, chip.cols, chip.rows)
    cases = []
    for op, size in product(OPS, (512, 4096)):
        cases += [
            _case(op=op, bytes=size, transactions=3, issuers=(2, 1, 1, 1), peers=(0, 0, 5, 4)),
            _case(op=op, bytes=size, transactions=6, issuers=block, peers=block),
        ]
    for mechanism, size in product(MULTICASTS, (256, 8192)):
        cases += [
            _case(mechanism=mechanism, bytes=size, transactions=8, issuers=(1, 4, 1, 1), peers=(2, 1, 5, 3)),
            _case(mechanism=mechanism, bytes=size, transactions=24, issuers=(1, 0, 1, 5), peers=(0, 0, 1, 5)),
        ]
    for op, issuers in product(OPS, ((3, 2, 1, 1), block, grid)):
        cases.append(_in_dram(op, "dram_interleaved", TILE, 6, issuers))
    return cases


def streams_to_fit(chip: Chip) -> list[Case]:
    """Launches with no traffic show how cores start, and what cold code costs. The rest show DRAM's rows and turns."""
    cores = chip.cols * chip.rows
    return [
        *(_stream(tiles=tiles) for tiles in (1, chip.cols, cores)),
        *(_stream(nops=1000, nops_in=kernel) for kernel in ("reader", "compute", "writer")),
        *(_stream(compute=compute) for compute in ("copy", "clamped_square")),
        *(_traffic(each * cores, *stages) for each in (9, 17, 26) for stages in STAGES),
    ]


def streams_to_hold_out(chip: Chip) -> list[Case]:
    cores = chip.cols * chip.rows
    return [_traffic(tiles, *stages) for tiles in (cores // 2, 13 * cores) for stages in STAGES]


def _stream(**values: Any) -> Case:
    return {"tiles": 1, "reads": False, "writes": False, "compute": "none", "nops": 0, "nops_in": "reader"} | values


def _traffic(tiles: int, reads: bool, writes: bool) -> Case:
    return _stream(tiles=tiles, reads=reads, writes=writes, compute="copy" if reads and writes else "none")


def _case(issuers: tuple[int, ...] = (0, 0, 1, 1), peers: tuple[int, ...] = (1, 1, 1, 1), **values: Any) -> Case:
    """A rectangle is x, y, width and height."""
    usual = {"op": "write", "memory": "l1", "mechanism": "unicast", "noc": 0, "stateful": False, "runtime_size": True}
    ends = {"issuer": issuers, "peer": peers}
    places = {f"{end}_{side}": n for end, box in ends.items() for side, n in zip("xywh", box, strict=True)}
    return usual | places | values


def _in_dram(op: str, memory: str, size: int, calls: int, issuers: tuple[int, ...] = (0, 0, 1, 1)) -> Case:
    return _case(issuers, op=op, memory=memory, noc=OPS.index(op), bytes=size, transactions=calls, runtime_size=False)


def _calls(chip: Chip) -> Iterator[Case]:
    """Small transfers show what a call costs, single ones the latency, and large ones a link's rate."""
    for op, calls in product(OPS, (1, 48)):
        yield _case(op=op, bytes=SMALL, transactions=calls, runtime_size=False)
        yield _case(op=op, bytes=SMALL, transactions=calls, runtime_size=False, stateful=True)
        for size in (SMALL, TILE, chip.arch.packet_bytes):
            yield _case(op=op, bytes=size, transactions=calls)
    for op in OPS:
        yield _case(op=op, bytes=SMALL, transactions=1, runtime_size=False, stateful=True, peers=(0, 0, 6, 6))
        yield _case(op=op, bytes=SMALL, transactions=1, peers=(0, 1, 1, 1))


def _multicasts(chip: Chip) -> Iterator[Case]:
    for mechanism, peers, calls in product(MULTICASTS, ((0, 0, 2, 2), (0, 0, chip.cols, chip.rows)), (1, 12)):
        yield _case(mechanism=mechanism, bytes=TILE, transactions=calls, peers=peers)


def _neighbours(chip: Chip) -> Iterator[Case]:
    """A multicast takes longer for each router that it passes, so one to the next core shows what lies between."""
    along_x = chip.arch.fuses == "columns"
    count = chip.cols if along_x else chip.rows
    places = [(n, 0, 1, 1) if along_x else (0, n, 1, 1) for n in range(count)]
    for n, place in enumerate(places):
        yield _case(place, places[(n + 1) % count], mechanism="multicast", bytes=1024, transactions=16)


def _dram(chip: Chip) -> Iterator[Case]:
    for op, calls in product(OPS, (1, 48)):
        for size in (SMALL, TILE, chip.arch.packet_bytes):
            yield _in_dram(op, "dram_sharded", size, calls)
        yield _in_dram(op, "dram_interleaved", SMALL, calls)
    for op, place in product(OPS, range(1, 5)):
        yield _in_dram(op, "dram_sharded", SMALL, 1, (place, place, 1, 1))


def _contention(chip: Chip) -> Iterator[Case]:
    grid = (0, 0, chip.cols, chip.rows)
    for op in OPS:
        for memory, size in product(("dram_sharded", "dram_interleaved"), (SMALL, TILE)):
            yield _in_dram(op, memory, size, 16, grid)
        yield _in_dram(op, "dram_interleaved", TILE, 16, (0, 0, 6, 6))
        for side, size, calls in ((2, TILE, 16), (4, SMALL, 4), (4, TILE, 2), (6, 1024, 1)):
            yield _case((0, 0, side, side), (0, 0, side, side), op=op, bytes=size, transactions=calls)
    for mechanism, length, size in product(MULTICASTS, (4, chip.cols), (SMALL, TILE)):
        yield _case((0, 1, length, 1), (0, 0, length, 1), mechanism=mechanism, bytes=size, transactions=32)
