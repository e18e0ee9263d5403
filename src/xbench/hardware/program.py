"""A program for any device. It is validated here, since ttnn's descriptors check almost nothing."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeVar

from xbench.errors import Invalid, Refused
from xbench.hardware import ttnn_words
from xbench.hardware.dtypes import FULL_TILE, DType, Tile
from xbench.hardware.tensors import Core

MAX_SEMAPHORES = 16
MAX_CBS = 64
MAX_RUNTIME_ARGS = 4094  # for one kernel on one core, common args included
# ttnn keeps a core's binaries, args, CBs and semaphores in a ring of this size in L1.
RING_BYTES = 69 * 1024
ARG_BYTES, CB_BYTES, SEMAPHORE_BYTES = 4, 16, 16
CB_OFFSET_ALIGNMENT = 16
WORD_LIMIT = 2**32
OptLevel = Literal["O0", "O1", "O2", "O3", "Os", "Oz", "Ofast"]


@dataclass(frozen=True)
class DataMovement:
    processor: Literal["brisc", "ncrisc"]
    noc: Literal[0, 1]
    noc_mode: Literal["dedicated", "dynamic"] = "dedicated"  # dynamic lets both processors use both NoCs


READER = DataMovement("ncrisc", 0)
WRITER = DataMovement("brisc", 1)


@dataclass(frozen=True)
class Compute:
    fidelity: Literal["LoFi", "HiFi2", "HiFi3", "HiFi4"] = "HiFi4"
    fp32_accumulation: bool = False
    full_sync: bool = False
    approximate: bool = False
    bfp8_pack_precise: bool = False
    enable_trisc2_rvv: bool = False
    unpack_to_dest: tuple[int, ...] = ()  # the indices of the CBs whose mode is UnpackToDestFp32

    @property
    def processor(self) -> Literal["trisc"]:
        return "trisc"


@dataclass(frozen=True)
class Kernel:
    """Every arg is an unsigned 32-bit word."""

    name: str
    source: Path
    digest: str  # of the content of the source and of all that it includes
    config: DataMovement | Compute
    cores: tuple[Core, ...]
    defines: Mapping[str, str] = field(default_factory=dict)
    compile_args: tuple[int, ...] = ()
    named_args: Mapping[str, int] = field(default_factory=dict)
    common_args: tuple[int, ...] = ()
    runtime_args: Mapping[Core, tuple[int, ...]] = field(default_factory=dict)
    include_paths: tuple[Path, ...] = ()
    root: Path | None = None  # messages name the kernel's files relative to this folder
    opt_level: OptLevel | None = None  # None is tt-metal's default for the processor
    preamble: Path | None = None  # for a stock op's kernel, the header with all that ttnn generated for it
    is_stock: bool = False  # a stock op launched it, and its files are tt-metal's own, unchanged

    def __post_init__(self) -> None:
        about = f"kernel '{self.name}'"
        if not self.cores:
            raise Invalid(f"{about} has no cores")
        if strays := self.runtime_args.keys() - set(self.cores):
            raise Invalid(f"{about} has args for core {min(strays)}, where it does not run")
        for args in (self.compile_args, self.common_args, self.named_args.values(), *self.runtime_args.values()):
            _check_words(about, args)
        most = len(self.common_args) + max(map(len, self.runtime_args.values()), default=0)
        if most > MAX_RUNTIME_ARGS:
            core = max(self.cores, key=lambda core: len(self.runtime_args.get(core, ())))
            raise Refused(
                ttnn_words.too_many_args(most, self.name, core, MAX_RUNTIME_ARGS),
                f"{about} has {most} runtime and common args on a core; the limit is {MAX_RUNTIME_ARGS}",
            )


@dataclass(frozen=True)
class CircularBuffer:
    """One index of a buffer."""

    name: str
    index: int
    pages: int
    page_bytes: int
    dtype: DType
    cores: tuple[Core, ...]
    tensor: str | None = None  # the sharded tensor whose memory it uses, if it has none of its own
    offset: int = 0  # where it starts in that tensor's shard
    shares: str | None = None  # the CB, of the same size and cores, whose buffer this is another index of
    tile: Tile = FULL_TILE
    face_geometry: tuple[int, int] | None = None  # rows in a face and faces in a page, where `tile` does not say it
    address: int | None = None  # where ttnn has put it, if it has

    def __post_init__(self) -> None:
        about = f"CB '{self.name}'"
        if not 0 <= self.index < MAX_CBS:
            raise Refused(
                ttnn_words.no_cb_index(self.index, MAX_CBS),
                f"{about} has index {self.index}; indices go from 0 to {MAX_CBS - 1}",
            )
        if self.pages < 1 or self.page_bytes < 1:
            raise Invalid(f"{about} is empty: {self.pages} pages of {self.page_bytes} bytes")
        if not self.cores:
            raise Invalid(f"{about} has no cores")
        if self.offset and (self.tensor is None or self.offset < 0 or self.offset % CB_OFFSET_ALIGNMENT):
            raise Invalid(f"{about}: an offset needs a tensor, and is a multiple of {CB_OFFSET_ALIGNMENT} bytes")

    @property
    def faces(self) -> tuple[int, int]:
        """The rows in a face, and the faces in a page."""
        return self.face_geometry or self.tile.faces

    @property
    def total_bytes(self) -> int:
        return self.pages * self.page_bytes


@dataclass(frozen=True)
class Semaphore:
    id: int
    initial: int
    cores: tuple[Core, ...]


@dataclass(frozen=True)
class Program:
    """Its addresses and its CBs' `tensor` names refer to the tensors that the device allocated last."""

    kernels: tuple[Kernel, ...]
    cbs: tuple[CircularBuffer, ...] = ()
    semaphores: tuple[Semaphore, ...] = ()

    def check(self) -> None:
        """Raises Invalid if its parts do not go together. On a card, ttnn judges that for a script."""
        if not self.kernels:
            raise Invalid("the program has no kernel")
        for semaphore in self.semaphores:
            if not 0 <= semaphore.id < MAX_SEMAPHORES:
                raise Refused(
                    ttnn_words.no_semaphore(semaphore.id, MAX_SEMAPHORES),
                    f"semaphore {semaphore.id} does not exist: a core has {MAX_SEMAPHORES} semaphores",
                )
            if not semaphore.cores:
                raise Invalid(f"semaphore {semaphore.id} has no cores")
            _check_words(f"semaphore {semaphore.id}", [semaphore.initial])
        for first, second, core in _rivals(self.kernels, lambda kernel: kernel.config.processor):
            raise Refused(
                ttnn_words.processor_taken(first.name, second.name, core),
                f"kernel '{first.name}' and kernel '{second.name}' both use {first.config.processor} on core {core}",
            )
        movers = [(k, k.config) for k in self.kernels if isinstance(k.config, DataMovement)]
        dedicated = [(k, config) for k, config in movers if config.noc_mode == "dedicated"]
        nocs = {id(kernel): config.noc for kernel, config in dedicated}
        for first, second, core in _rivals([kernel for kernel, _ in dedicated], lambda kernel: nocs[id(kernel)]):
            raise Invalid(
                f"kernel '{first.name}' and kernel '{second.name}' both use NoC {nocs[id(first)]} on core {core}"
            )
        for kernel, config in movers:
            for other, _ in dedicated if config.noc_mode == "dynamic" else ():
                if shared := set(kernel.cores).intersection(other.cores):
                    raise Invalid(
                        f"kernels '{kernel.name}' and '{other.name}' differ in noc_mode on core {min(shared)}"
                    )
        _check_shared_buffers(self.cbs)
        for one, another, core in _rivals(self.cbs, lambda cb: cb.index):
            raise Refused(
                ttnn_words.cb_index_taken(one.index),
                f"CB '{one.name}' and CB '{another.name}' both use index {one.index} on core {core}",
            )
        for semaphore, _, core in _rivals(self.semaphores, lambda semaphore: semaphore.id):
            raise Refused(
                ttnn_words.semaphore_taken(semaphore.id, core),
                f"two semaphores both use id {semaphore.id} on core {core}",
            )

    def cb_spans(self, base: int, alignment: int) -> dict[str, range]:
        """The L1 bytes of each CB that has memory of its own: the same on all its cores, after their earlier CBs."""
        ends: dict[Core, int] = {}
        spans = {}
        for cb in self.cbs:
            if cb.tensor is None and cb.shares is None:
                start = max(ends.get(core, base) for core in cb.cores)
                start = cb.address or start + -start % alignment
                spans[cb.name] = range(start, start + cb.total_bytes)
                ends.update(dict.fromkeys(cb.cores, start + cb.total_bytes))
        return spans


def _check_shared_buffers(cbs: Sequence[CircularBuffer]) -> None:
    owners = {cb.name: cb for cb in cbs if cb.shares is None}
    for cb in cbs:
        if cb.shares is None:
            continue
        about = f"CB '{cb.name}' shares the buffer of '{cb.shares}'"
        if (owner := owners.get(cb.shares)) is None:
            raise Invalid(f"{about}, which is no CB with a buffer of its own")
        if cb.total_bytes != owner.total_bytes:
            raise Invalid(f"{about}, but takes {cb.total_bytes:,} bytes where that has {owner.total_bytes:,}")
        if (cb.cores, cb.tensor, cb.offset) != (owner.cores, owner.tensor, owner.offset):
            raise Invalid(f"{about}, so it needs the same cores and tensor")


def _check_words(about: str, values: Iterable[int]) -> None:
    for value in values:
        if not 0 <= value < WORD_LIMIT:
            raise Invalid(f"{about}: {value} is not an unsigned 32-bit word")


_Part = TypeVar("_Part", Kernel, CircularBuffer, Semaphore)


def _rivals(parts: Iterable[_Part], resource: Callable[[_Part], object]) -> Iterator[tuple[_Part, _Part, Core]]:
    """Pairs that take the same resource, with a core on which they do."""
    earlier: dict[object, list[_Part]] = {}
    for part in parts:
        for other in (others := earlier.setdefault(resource(part), [])):
            if shared := set(part.cores).intersection(other.cores):
                yield other, part, min(shared)
        others.append(part)
