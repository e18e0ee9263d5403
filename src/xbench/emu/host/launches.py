"""A launch, read from the L1 of the cores that ttnn has told to go."""

import struct
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from xbench.emu.host.builds import Build
from xbench.emu.host.compiler import NAME_BYTES
from xbench.emu.host.mailbox import Mailbox
from xbench.errors import Invalid
from xbench.hardware.device_info import DeviceInfo
from xbench.hardware.dtypes import DTYPES, Tile
from xbench.hardware.program import MAX_SEMAPHORES, CircularBuffer, Semaphore
from xbench.hardware.tensors import Core

Words = tuple[int, ...]
# NCRISC, BRISC and the first compute thread, as tt-metal numbers them.
PROCESSORS = (1, 0, 2)
_UNDECLARED = 255
# No tensor has the others, so each stands as the type of its size.
_DTYPES: dict[int, Any] = {form.code: name for name, form in DTYPES.items()}
_DTYPES |= {1: "uint16", 0xF0: "uint8", 0xF1: "uint16", 0xF2: "uint32"}
_TILE_FACTS = ("src_format", "tile_r_dim", "tile_c_dim", "tile_face_r_dim", "tile_num_faces")
_PLAIN_BYTES = (0xF0, 32, 32, 16, 4)  # those facts, for the buffers of a program that gives none a format


class Placed(NamedTuple):
    """One kernel on its cores."""

    build: Build
    common_args: Words
    runtime_args: dict[Core, Words]


class Decoded(NamedTuple):
    kernels: list[Placed]
    cbs: list[CircularBuffer]
    semaphores: list[Semaphore]


class Started:
    """One core. `sizes` has the size of the host's write at each address."""

    def __init__(self, mailbox: Mailbox, core: Core, memory: memoryview, sizes: Mapping[int, int]) -> None:
        self.core, self._mailbox, self._memory, self._sizes = core, mailbox, memory, sizes
        self._base = self.field("kernel_config_base")

    def field(self, name: str, index: int = 0) -> int:
        address, size = self._mailbox.fields[name]
        return int.from_bytes(self._memory[address + index * size : address + (index + 1) * size], "little")

    def build_folders(self) -> Iterator[tuple[int, bytes]]:
        enabled = self.field("enables")
        for processor in (each for each in PROCESSORS if enabled >> each & 1):
            text = self._base + self.field("kernel_text_offset", processor)
            yield processor, bytes(self._memory[text : text + NAME_BYTES]).rstrip()

    def args(self, processor: int) -> tuple[Words, Words, bool]:
        """Its own, the common ones, and whether those may be another kernel's: none also reads as an offset of 0."""
        common, own = divmod(self.field("rta_offset", processor), 1 << 16)
        return self._words(self._base + own), self._words(self._base + common), common == 0

    def cbs(self) -> Iterator[tuple[int, Words]]:
        """Each one's index, with its address, size, pages and page size."""
        first, mask = self._base + self.field("local_cb_offset"), self.field("local_cb_mask")
        for index in (each for each in range(mask.bit_length()) if mask >> each & 1):
            yield index, struct.unpack_from("<4I", self._memory, first + index * self._mailbox.cb_bytes)

    def semaphores(self) -> Iterator[tuple[int, int]]:
        first, end = (self._base + self.field(name) for name in ("sem_offset", "local_cb_offset"))
        for number, address in enumerate(range(first, end, self._mailbox.semaphore_bytes)[:MAX_SEMAPHORES]):
            if address in self._sizes:
                yield number, self._words(address)[0]

    def _words(self, address: int) -> Words:
        return (
            struct.unpack_from(f"<{self._sizes[address] // 4}I", self._memory, address)
            if address in self._sizes
            else ()
        )


def decode(started: Sequence[Started], info: DeviceInfo, build_of: Callable[[bytes], Build]) -> Decoded:
    args: dict[bytes, dict[Core, tuple[Words, Words, bool]]] = defaultdict(dict)
    cbs: dict[tuple[tuple[int, Words], tuple[bytes, ...]], list[Core]] = defaultdict(list)
    semaphores: dict[tuple[int, int], list[Core]] = defaultdict(list)
    for each in started:
        if each.field("min_remote_cb_start_index") < info.arch.max_cbs:
            raise Invalid("it uses a global circular buffer, which the emulator lacks")
        folders = dict(each.build_folders())
        for processor, folder in folders.items():
            args[folder][each.core] = each.args(processor)
        for cb in each.cbs() if folders else ():
            cbs[cb, tuple(folders.values())].append(each.core)
        for semaphore in each.semaphores():
            semaphores[semaphore].append(each.core)
    kernels = [placed for folder, by_core in args.items() for placed in _placed(build_of(folder), by_core)]
    alike: dict[tuple[int, Words, Words], list[Core]] = defaultdict(list)
    for ((index, words), names), cores in cbs.items():
        tables = [build_of(name).tables for name in names]
        table = next((each for each in tables if each["unpack_src_format"][index] != _UNDECLARED), None)
        if table and words[2]:
            alike[index, words, tuple(table[f"unpack_{fact}"][index] for fact in _TILE_FACTS)] += cores
        elif words[2] and all(set(each["unpack_src_format"]) == {_UNDECLARED} for each in tables):
            alike[index, words, _PLAIN_BYTES] += cores
    listed = [Semaphore(number, initial, tuple(cores)) for (number, initial), cores in semaphores.items()]
    return Decoded(kernels, _buffers(alike), listed)


def _placed(build: Build, by_core: Mapping[Core, tuple[Words, Words, bool]]) -> Iterator[Placed]:
    """Two kernels may share a build, and differ in their common args."""
    varies = len({common for _, common, _ in by_core.values()}) > 1
    groups: dict[Words, dict[Core, Words]] = defaultdict(dict)
    for core, (own, common, is_doubtful) in by_core.items():
        groups[() if varies and is_doubtful else common][core] = own
    return (Placed(build, common, own) for common, own in groups.items())


def _buffers(alike: Mapping[tuple[int, Words, Words], list[Core]]) -> list[CircularBuffer]:
    found: list[CircularBuffer] = []
    for (index, (address, _, pages, page_bytes), facts), where in sorted(alike.items(), key=lambda it: it[0][1][0]):
        code, rows, columns, face_rows, faces = facts
        cores, namesakes = tuple(sorted(where, key=lambda core: core[::-1])), sum(cb.index == index for cb in found)
        same = (
            cb.name for cb in found if (cb.address, cb.total_bytes, cb.cores) == (address, pages * page_bytes, cores)
        )
        if code not in _DTYPES:
            raise Invalid(f"its CB {index} has the data format {code}, which the emulator lacks")
        name = f"c_{index}" + f"_{namesakes + 1}" * bool(namesakes)
        tile = Tile(rows, columns)
        geometry = None if (face_rows, faces) == tile.faces else (face_rows, faces)
        fields: dict[str, Any] = {"tile": tile, "face_geometry": geometry, "address": address}
        found.append(
            CircularBuffer(name, index, pages, page_bytes, _DTYPES[code], cores, shares=next(same, None), **fields)
        )
    return found
