"""What a script hands to generic_op. Like ttnn's, these check their values' types and little else."""

from __future__ import annotations

import enum
import os
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

from xbench.hardware.dtypes import DTYPES, TILE_SIDE
from xbench.scripts.lookalike.binding import Lacking, Record, Refusal, each, named, one_of, optional, word
from xbench.scripts.lookalike.cores import CoreRangeSet, places
from xbench.scripts.lookalike.enums import (
    NOC,
    NOC_MODE,
    CoreType,
    DataMovementProcessor,
    DataType,
    KernelBuildOptLevel,
    MathFidelity,
    UnpackToDestMode,
)
from xbench.scripts.lookalike.runtime_args import RuntimeArgs, VectorUInt32, as_runtime_args
from xbench.scripts.lookalike.specs import Tile, dtype_name

NO_CORES = CoreRangeSet([])
_cores, _flag = one_of(CoreRangeSet), one_of(bool)


class TileDescriptor(Record):
    _FIELDS: ClassVar = {"height": word, "width": word, "transpose": _flag}

    def __init__(self, height: Any = TILE_SIDE, width: int = TILE_SIDE, transpose: bool = False, *, tile: Any = None):
        like = tile or height
        if isinstance(like, Tile):
            (height, width), transpose = like.tile_shape, like.transpose_of_faces
        elif isinstance(like, TileDescriptor):
            height, width, transpose = like.height, like.width, like.transpose
        super().__init__(height=height, width=width, transpose=transpose)


class FaceGeometry(Record):
    _FIELDS: ClassVar = {"face_r_dim": word, "num_faces": word}

    def __init__(self, face_r_dim: int = 16, num_faces: int = 4) -> None:
        super().__init__(face_r_dim=face_r_dim, num_faces=num_faces)


class CBFormatDescriptor(Record):
    _FIELDS: ClassVar = {
        "buffer_index": word,
        "data_format": one_of(DataType),
        "page_size": word,
        "tile": optional(one_of(TileDescriptor)),
        "face_geometry": optional(one_of(FaceGeometry)),
    }

    def __init__(
        self,
        buffer_index: int = 0,
        data_format: DataType = DataType.FLOAT32,
        page_size: int = 0,
        tile: TileDescriptor | None = None,
    ) -> None:
        super().__init__(
            buffer_index=buffer_index, data_format=data_format, page_size=page_size, tile=tile, face_geometry=None
        )

    @property
    def data_format_as_uint8(self) -> int:
        return DTYPES[dtype_name(self.data_format)].code


class CBDescriptor(Record):
    _FIELDS: ClassVar = {
        "total_size": word,
        "core_ranges": _cores,
        "format_descriptors": each(one_of(CBFormatDescriptor)),
        "address_offset": word,
        "_address": optional(word),  # of its tensor, which it does not keep alive
    }

    def __init__(
        self,
        total_size: int = 0,
        core_ranges: CoreRangeSet = NO_CORES,
        format_descriptors: Sequence[CBFormatDescriptor] = (),
    ) -> None:
        super().__init__(total_size=total_size, core_ranges=core_ranges, format_descriptors=format_descriptors)
        self.address_offset = 0
        self._address: int | None = None

    def buffer_address(self) -> int | None:
        return self._address

    def has_buffer(self) -> bool:
        return self._address is not None

    def has_global_circular_buffer(self) -> bool:
        return False

    def set_buffer_from_cb(self, other: CBDescriptor) -> None:
        self._address = other._address


class SemaphoreDescriptor(Record):
    _FIELDS: ClassVar = {"id": word, "core_type": one_of(CoreType), "core_ranges": _cores, "initial_value": word}

    def __init__(
        self,
        id: int = 0,
        core_type: CoreType = CoreType.WORKER,
        core_ranges: CoreRangeSet = NO_CORES,
        initial_value: int = 0,
    ) -> None:
        super().__init__(id=id, core_type=core_type, core_ranges=core_ranges, initial_value=initial_value)


class ReaderConfigDescriptor(Record):
    pass


class WriterConfigDescriptor(Record):
    pass


class DataMovementConfigDescriptor(Record):
    _FIELDS: ClassVar = {"processor": one_of(DataMovementProcessor), "noc": one_of(NOC), "noc_mode": one_of(NOC_MODE)}

    def __init__(
        self,
        processor: DataMovementProcessor = DataMovementProcessor.RISCV_0,
        noc: NOC = NOC.RISCV_0_default,
        noc_mode: NOC_MODE = NOC_MODE.DM_DEDICATED_NOC,
    ) -> None:
        super().__init__(processor=processor, noc=noc, noc_mode=noc_mode)


class ComputeConfigDescriptor(Record):
    _FIELDS: ClassVar = {
        "math_fidelity": one_of(MathFidelity),
        "unpack_to_dest_mode": lambda modes: list(each(one_of(UnpackToDestMode))(modes)),
        **dict.fromkeys(
            ("math_approx_mode", "fp32_dest_acc_en", "dst_full_sync_en", "bfp8_pack_precise", "enable_trisc2_rvv"),
            _flag,
        ),
    }

    def __init__(
        self,
        math_fidelity: MathFidelity = MathFidelity.HiFi4,
        math_approx_mode: bool = False,
        fp32_dest_acc_en: bool = False,
        dst_full_sync_en: bool = False,
        bfp8_pack_precise: bool = False,
    ) -> None:
        super().__init__(math_fidelity=math_fidelity, unpack_to_dest_mode=(), enable_trisc2_rvv=False)
        self.math_approx_mode, self.fp32_dest_acc_en = math_approx_mode, fp32_dest_acc_en
        self.dst_full_sync_en, self.bfp8_pack_precise = dst_full_sync_en, bfp8_pack_precise


class SourceType(enum.Enum):
    FILE_PATH, SOURCE_CODE = range(2)
    __repr__ = enum.Enum.__str__


class KernelDescriptor(Record):
    SourceType = SourceType
    _FIELDS: ClassVar = {
        "kernel_source": one_of(str),
        "source_type": one_of(SourceType),
        "core_ranges": _cores,
        "compile_time_args": VectorUInt32,
        "named_compile_time_args": named(word),
        "defines": named(one_of(str)),
        "runtime_args": as_runtime_args,
        "common_runtime_args": VectorUInt32,
        "opt_level": optional(one_of(KernelBuildOptLevel)),
        "config": one_of(
            ReaderConfigDescriptor, WriterConfigDescriptor, DataMovementConfigDescriptor, ComputeConfigDescriptor
        ),
        "compiler_include_paths": each(os.fspath),
    }

    def __init__(
        self,
        kernel_source: str | None = None,
        source_type: Any = SourceType.FILE_PATH,
        core_ranges: CoreRangeSet | None = None,
        compile_time_args: Iterable[int] = (),
        named_compile_time_args: Sequence[tuple[str, int]] = (),
        defines: Sequence[tuple[str, str]] = (),
        runtime_args: Any = (),
        common_runtime_args: Iterable[int] = (),
        opt_level: KernelBuildOptLevel | None = None,
        config: Record | None = None,
        compiler_include_paths: Sequence[str | os.PathLike[str]] = (),
        *,
        blaze_named_compile_time_args: Sequence[tuple[str, int]] = (),
    ) -> None:
        if blaze_named_compile_time_args:
            raise Lacking("KernelDescriptor.blaze_named_compile_time_args")
        if kernel_source is None:  # an empty one, to be filled in field by field
            kernel_source, core_ranges, config = "", NO_CORES, ReaderConfigDescriptor()
        super().__init__(
            kernel_source=kernel_source,
            source_type=source_type,
            core_ranges=core_ranges,
            compile_time_args=compile_time_args,
            named_compile_time_args=named_compile_time_args,
            defines=defines,
            runtime_args=runtime_args,
            common_runtime_args=common_runtime_args,
            opt_level=opt_level,
            config=config,
            compiler_include_paths=compiler_include_paths,
        )

    def clear_runtime_args(self) -> None:
        self.runtime_args, self.common_runtime_args = RuntimeArgs(), VectorUInt32()


class ProgramDescriptor(Record):
    _FIELDS: ClassVar = {
        "kernels": each(one_of(KernelDescriptor)),
        "semaphores": each(one_of(SemaphoreDescriptor)),
        "cbs": each(one_of(CBDescriptor)),
        "custom_program_hash": optional(int),
    }

    def __init__(
        self,
        kernels: Sequence[KernelDescriptor] = (),
        semaphores: Sequence[SemaphoreDescriptor] = (),
        cbs: Sequence[CBDescriptor] = (),
    ) -> None:
        super().__init__(kernels=kernels, semaphores=semaphores, cbs=cbs, custom_program_hash=None)


def merge_program_descriptors(descriptors: Sequence[ProgramDescriptor]) -> ProgramDescriptor:
    taken: set[tuple[int, int]] = set()
    for descriptor in descriptors:
        own = {place for kernel in descriptor.kernels for place in places(kernel.core_ranges)}
        if shared := own & taken:
            raise Refusal(f"Cannot merge programs whose kernels overlap, as these do on core {min(shared)}")
        taken |= own
    fields = ("kernels", "semaphores", "cbs")
    return ProgramDescriptor(*([part for one in descriptors for part in getattr(one, name)] for name in fields))


def compute_program_descriptor_hash(program_descriptor: ProgramDescriptor) -> int:
    """The program cache's key. Runtime args and addresses are no part of it."""
    if program_descriptor.custom_program_hash is not None:
        return int(program_descriptor.custom_program_hash)
    left_out = ("runtime_args", "common_runtime_args", "_address")
    parts = (*program_descriptor.kernels, *program_descriptor.cbs, *program_descriptor.semaphores)
    return hash(repr([value for part in parts for name, value in part._values.items() if name not in left_out])) % 2**64
