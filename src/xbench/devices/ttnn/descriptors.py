"""A Program in ttnn's terms."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import ttnn

from xbench.devices.ttnn import abilities
from xbench.devices.ttnn.plain_paths import among_links, plain_folder, plain_source
from xbench.digests import digest_of
from xbench.hardware.device_info import DeviceInfo
from xbench.hardware.dtypes import FULL_TILE
from xbench.hardware.program import READER, WRITER, CircularBuffer, Compute, DataMovement, Kernel, Program
from xbench.hardware.tensors import Core, Sharding

# ttnn's JIT builds a path once per process for each set of defines, whatever the file holds by then. Its key also
# leaves out some of the config, such as bfp8_pack_precise.
DIGEST_DEFINE = "XBENCH_SOURCE_DIGEST"
# ttnn's own key for its program cache leaves out much, such as the length of each core's args.
# So each descriptor gets an entry of its own, far from the keys that a script might choose.
_cache_keys = itertools.count(0x7862 << 48)
SourceType = ttnn.KernelDescriptor.SourceType


def core_ranges(cores: Iterable[Core]) -> ttnn.CoreRangeSet:
    """As few rectangles as ttnn can make of them: dispatch sends a launch once for each."""
    return ttnn.CoreRangeSet([]).merge(_one_range_each(cores))


def shard_grid(sharding: Sharding) -> ttnn.CoreRangeSet:
    """ttnn deals out shards range by range, so only a single rectangle may be merged without changing their order."""
    merged = core_ranges(sharding.cores)
    if len(merged.ranges()) == 1:
        return merged
    return _one_range_each(sharding.cores if sharding.orientation == "row_major" else sorted(sharding.cores))


def _one_range_each(cores: Iterable[Core]) -> ttnn.CoreRangeSet:
    return ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(*core), ttnn.CoreCoord(*core)) for core in cores])


def describe_program(
    program: Program, tensors: Mapping[str, ttnn.Tensor], info: DeviceInfo, cache_key: int | None = None
) -> ttnn.ProgramDescriptor:
    descriptor = ttnn.ProgramDescriptor(
        kernels=[_kernel(kernel, info) for kernel in program.kernels],
        cbs=[_circular_buffer(cb, program, tensors) for cb in program.cbs if cb.shares is None],
        semaphores=[
            ttnn.SemaphoreDescriptor(id=s.id, core_ranges=core_ranges(s.cores), initial_value=s.initial)
            for s in program.semaphores
        ],
    )
    return with_own_key(descriptor, cache_key)


def with_own_key(descriptor: ttnn.ProgramDescriptor, key: int | None = None) -> ttnn.ProgramDescriptor:
    if abilities.can("cache keys"):
        descriptor.custom_program_hash = key or next(_cache_keys)
    return descriptor


def copy_of(descriptor: ttnn.ProgramDescriptor) -> ttnn.ProgramDescriptor:
    return ttnn.ProgramDescriptor(kernels=descriptor.kernels, semaphores=descriptor.semaphores, cbs=descriptor.cbs)


def set_text(kernel: ttnn.KernelDescriptor, text: str, name: str, folders: Sequence[Path]) -> None:
    """Gives the kernel this source, and has the compiler look in `folders` first."""
    if folders and not abilities.can("include paths"):
        kernel.kernel_source, kernel.source_type = str(among_links(text, name, folders)), SourceType.FILE_PATH
        return
    kernel.kernel_source, kernel.source_type = text, SourceType.SOURCE_CODE
    if folders:
        kernel.compiler_include_paths = [*map(plain_folder, folders), *kernel.compiler_include_paths]


def _kernel(kernel: Kernel, info: DeviceInfo) -> ttnn.KernelDescriptor:
    source = plain_source(kernel.source)
    described = ttnn.KernelDescriptor(
        kernel_source=str(source),
        source_type=SourceType.FILE_PATH,
        core_ranges=core_ranges(kernel.cores),
        compile_time_args=list(kernel.compile_args),
        named_compile_time_args=list(kernel.named_args.items()),
        defines=[*kernel.defines.items(), (DIGEST_DEFINE, build_digest(kernel))],
        runtime_args=[(ttnn.CoreCoord(*core), list(args)) for core, args in kernel.runtime_args.items() if args],
        common_runtime_args=list(kernel.common_args),
        config=_compute(kernel.config, info) if isinstance(kernel.config, Compute) else _data_movement(kernel.config),
        opt_level=getattr(abilities.required("opt_level"), kernel.opt_level) if kernel.opt_level else None,
    )
    if abilities.can("include paths"):
        described.compiler_include_paths = list(map(plain_folder, kernel.include_paths))
    elif kernel.include_paths:
        set_text(described, f'#include "{source}"', source.name, [source.parent, *kernel.include_paths])
    return described


def build_digest(kernel: Kernel) -> str:
    """Of all that ttnn's keys leave out."""
    left_out: list[object] = [kernel.digest, repr(kernel.config), kernel.opt_level]
    if not abilities.can("cache keys"):
        lengths = [len(args) for args in kernel.runtime_args.values()]
        left_out += [kernel.named_args, lengths if len(set(lengths)) > 1 else lengths[:1]]
    return digest_of(left_out)


def _compute(config: Compute, info: DeviceInfo) -> ttnn.ComputeConfigDescriptor:
    descriptor = ttnn.ComputeConfigDescriptor(
        math_fidelity=getattr(ttnn.MathFidelity, config.fidelity),
        math_approx_mode=config.approximate,
        fp32_dest_acc_en=config.fp32_accumulation,
        dst_full_sync_en=config.full_sync,
        bfp8_pack_precise=config.bfp8_pack_precise,
    )
    if config.enable_trisc2_rvv:
        abilities.required("enable_trisc2_rvv")
        descriptor.enable_trisc2_rvv = True
    if config.unpack_to_dest:
        modes = ttnn.UnpackToDestMode
        descriptor.unpack_to_dest_mode = [
            modes.UnpackToDestFp32 if index in config.unpack_to_dest else modes.Default
            for index in range(info.arch.max_cbs)
        ]
    return descriptor


def _data_movement(config: DataMovement) -> object:
    if config == READER:
        return ttnn.ReaderConfigDescriptor()
    if config == WRITER:
        return ttnn.WriterConfigDescriptor()
    processors = ttnn.DataMovementProcessor
    return ttnn.DataMovementConfigDescriptor(
        processor=processors.RISCV_0 if config.processor == "brisc" else processors.RISCV_1,
        noc=ttnn.NOC.NOC_1 if config.noc else ttnn.NOC.NOC_0,
        noc_mode=getattr(ttnn.NOC_MODE, f"DM_{config.noc_mode.upper()}_NOC"),
    )


def _circular_buffer(cb: CircularBuffer, program: Program, tensors: Mapping[str, ttnn.Tensor]) -> ttnn.CBDescriptor:
    indices = [cb, *(other for other in program.cbs if other.shares == cb.name)]
    descriptor = ttnn.CBDescriptor(
        total_size=cb.total_bytes, core_ranges=core_ranges(cb.cores), format_descriptors=list(map(_pages, indices))
    )
    if cb.tensor is not None:
        descriptor.set_buffer_from_cb(ttnn.cb_descriptor_from_sharded_tensor(cb.index, tensors[cb.tensor]))
        descriptor.address_offset = cb.offset
    return descriptor


def _pages(cb: CircularBuffer) -> ttnn.CBFormatDescriptor:
    tile = None if cb.tile == FULL_TILE else ttnn.TileDescriptor(*cb.tile.shape, cb.tile.transpose)
    pages = ttnn.CBFormatDescriptor(cb.index, abilities.data_type(cb.dtype), cb.page_bytes, tile)
    if cb.face_geometry:
        abilities.required("face_geometry")
        pages.face_geometry = ttnn.FaceGeometry(*cb.face_geometry)
    return pages
