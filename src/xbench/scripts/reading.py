"""A ProgramDescriptor in xbench's terms. It may be the look-alike's, or that of an old ttnn, which lacks fields."""

import contextlib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from xbench.errors import Invalid, Refused
from xbench.hardware import ttnn_words
from xbench.hardware.device_info import Placement
from xbench.hardware.dtypes import DTYPES, FULL_TILE, Tile
from xbench.hardware.program import READER, WRITER, CircularBuffer, Compute, DataMovement, Kernel, Program, Semaphore
from xbench.hardware.tensors import Core, TensorSpec
from xbench.scripts.files import KernelFiles, Source

_DTYPES_BY_CODE = {form.code: name for name, form in DTYPES.items()}
ROLES = {"ncrisc": "reader", "brisc": "writer", "trisc": "compute"}


class Region(NamedTuple):
    """The memory of a tensor, or of any other buffer, that is allocated as a program is launched."""

    spec: TensorSpec
    placement: Placement

    @property
    def place(self) -> tuple[str, int]:
        return self.spec.memory, self.placement.address


class Operand(NamedTuple):
    """A tensor that generic_op is given."""

    shape: tuple[int, ...]
    form: str  # its dtype, layout and memory
    place: tuple[str, int]  # "dram" or "l1", and its address
    is_laid_out: bool = True  # in a way that xbench knows


class Call(NamedTuple):
    """One call of generic_op, or one launch of a stock op."""

    program: Program
    sources: tuple[Source, ...]  # one for each kernel
    operands: tuple[Operand, ...]
    regions: Sequence[Region]
    op: str | None = None  # such as ttnn.add


class Names:
    """Numbers a name that comes again."""

    def __init__(self) -> None:
        self._uses = Counter[str]()

    def unique(self, name: str) -> str:
        self._uses[name] += 1
        return f"{name}_{self._uses[name]}" if self._uses[name] > 1 else name


def read_call(tensors: Sequence[Any], descriptor: Any, regions: Sequence[Region], files: KernelFiles) -> Call:
    """What is on no core is left out, as it is when `split_work_to_cores` gives an empty group."""
    kernels, sources, names = [], [], Names()
    for given in descriptor.kernels:
        if cores := _cores(given):
            config, is_inline = _config(given.config), given.source_type.name == "SOURCE_CODE"
            name = names.unique(ROLES[config.processor] if is_inline else Path(given.kernel_source).stem)
            search = [str(path) for path in getattr(given, "compiler_include_paths", ())], dict(given.defines)
            text = given.kernel_source
            sources.append(files.from_text(text, name, *search) if is_inline else files.from_file(text, *search))
            kernels.append(_kernel(given, name, config, cores, sources[-1]))
    cbs = [
        index
        for given in descriptor.cbs
        if (cores := _cores(given))
        for index in _indices(given, cores, regions, names)
    ]
    semaphores = [Semaphore(s.id, s.initial_value, cores) for s in descriptor.semaphores if (cores := _cores(s))]
    program = Program(tuple(kernels), tuple(cbs), tuple(semaphores))
    return Call(program, tuple(sources), tuple(map(read_operand, tensors)), regions)


def read_operand(tensor: Any) -> Operand:
    config = tensor.memory_config()
    memory = "dram" if config.buffer_type.name == "DRAM" else "l1"
    form = f"{tensor.dtype.name} {tensor.layout.name} {memory} {config.memory_layout.name}".lower()
    return Operand(tuple(tensor.shape), form, (memory, tensor.buffer_address()))


def only_program(descriptor: Any) -> Any:
    """The ProgramDescriptor itself, or the one in a MeshProgramDescriptor."""
    programs = [descriptor] if hasattr(descriptor, "kernels") else [program for _, program in descriptor]
    if len(programs) != 1:
        raise Invalid(f"xbench runs one chip, and this MeshProgramDescriptor has {len(programs)} programs")
    return programs[0]


def _cores(given: Any) -> tuple[Core, ...]:
    corners = ((each.start, each.end) for each in given.core_ranges.ranges())
    rows_first = sorted((y, x) for a, b in corners for y in range(a.y, b.y + 1) for x in range(a.x, b.x + 1))
    return tuple(Core(x, y) for y, x in rows_first)


def _kernel(given: Any, name: str, config: DataMovement | Compute, cores: tuple[Core, ...], source: Source) -> Kernel:
    by_core, runtime_args = given.runtime_args, {}
    for core in cores:
        with contextlib.suppress(IndexError):
            runtime_args[core] = tuple(by_core[core.x][core.y])
    opt_level = getattr(given, "opt_level", None)  # ttnn takes it, but does not give it back
    return Kernel(
        name=name,
        source=source.path,
        digest=source.digest,
        config=config,
        cores=cores,
        defines=dict(given.defines),
        compile_args=tuple(given.compile_time_args),
        named_args=dict(given.named_compile_time_args),
        common_args=tuple(given.common_runtime_args),
        runtime_args=runtime_args,
        include_paths=source.include_paths,
        root=source.root,
        opt_level=opt_level and opt_level.name,
    )


def _config(given: Any) -> DataMovement | Compute:
    kind = type(given).__name__
    if kind == "ComputeConfigDescriptor":
        return Compute(
            fidelity=given.math_fidelity.name,
            fp32_accumulation=given.fp32_dest_acc_en,
            full_sync=given.dst_full_sync_en,
            approximate=given.math_approx_mode,
            bfp8_pack_precise=given.bfp8_pack_precise,
            enable_trisc2_rvv=getattr(given, "enable_trisc2_rvv", False),
            unpack_to_dest=tuple(cb for cb, mode in enumerate(given.unpack_to_dest_mode) if mode.name != "Default"),
        )
    if kind == "DataMovementConfigDescriptor":
        return DataMovement(
            processor="ncrisc" if given.processor.value else "brisc",
            noc=given.noc.value,
            noc_mode="dynamic" if given.noc_mode.value else "dedicated",
        )
    return READER if kind == "ReaderConfigDescriptor" else WRITER


def _indices(given: Any, cores: tuple[Core, ...], regions: Sequence[Region], names: Names) -> Iterator[CircularBuffer]:
    first = None
    for pages in given.format_descriptors:
        name = names.unique(f"c_{pages.buffer_index}")
        if not pages.page_size or given.total_size % pages.page_size:
            raise Refused(
                ttnn_words.part_of_a_page(given.total_size, pages.page_size),
                f"CB '{name}': its total size, {given.total_size}, is no multiple of {pages.page_size} bytes",
            )
        tile, faces = pages.tile, getattr(pages, "face_geometry", None)
        yield CircularBuffer(
            name=name,
            index=pages.buffer_index,
            pages=given.total_size // pages.page_size,
            page_bytes=pages.page_size,
            dtype=_DTYPES_BY_CODE[pages.data_format_as_uint8],
            cores=cores,
            tensor=_tensor_at(given.buffer_address(), regions, name),
            offset=given.address_offset,
            shares=first,
            tile=Tile(tile.height, tile.width, tile.transpose) if tile else FULL_TILE,
            face_geometry=(faces.face_r_dim, faces.num_faces) if faces else None,
        )
        first = first or name


def _tensor_at(address: int | None, regions: Sequence[Region], cb: str) -> str | None:
    if address is None:
        return None
    for spec, placement in regions:
        if spec.memory == "l1" and placement.address == address:
            return spec.name
    raise Invalid(f"CB '{cb}' uses the memory of a tensor that has been freed, or that is not in L1")
