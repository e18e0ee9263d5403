"""Stamps under ttnn. They go in L1 that the firmware has set aside, so they take no room and move no tensor."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import ttnn

from xbench.devices.own_kernels import ORIGIN, own_kernel
from xbench.devices.stamps.pad import PAD_BYTES, stamped_source
from xbench.devices.ttnn import installation
from xbench.devices.ttnn.descriptors import cache_keys
from xbench.devices.ttnn.l1 import WORD_BYTES, read_l1, write_l1
from xbench.devices.ttnn.plain_paths import plain_folder
from xbench.errors import Invalid
from xbench.hardware.device_info import DeviceInfo
from xbench.hardware.program import READER, WRITER, Program
from xbench.hardware.tensors import Core

SourceType = ttnn.KernelDescriptor.SourceType


class FirmwarePad:
    def __init__(self, info: DeviceInfo, launch: Callable[[Program], object]) -> None:
        """Only the firmware's headers know the address, so a kernel is asked for it."""
        self._info = info
        source, [core] = Path(__file__).with_name("find_pad.cpp"), ORIGIN
        borrowed = read_l1(info, core, info.cb_base, WORD_BYTES)
        write_l1(info, core, info.cb_base, bytes(WORD_BYTES))
        try:
            launch(
                Program((own_kernel(source, READER, ORIGIN, compile_args=(PAD_BYTES,), common_args=(info.cb_base,)),))
            )
            self.address = int.from_bytes(read_l1(info, core, info.cb_base, WORD_BYTES), "little")
        finally:
            write_l1(info, core, info.cb_base, borrowed)
        if not 0 < self.address <= info.cb_base - PAD_BYTES:
            raise Invalid("this ttnn's firmware has no room for stamps. Use device.timing=trace.")

    def write(self, cores: Sequence[Core], words: np.ndarray) -> None:
        for core, row in zip(cores, words, strict=True):
            write_l1(self._info, core, self.address, row.tobytes())

    def read(self, cores: Sequence[Core]) -> np.ndarray:
        return np.array([np.frombuffer(read_l1(self._info, core, self.address, PAD_BYTES), "<u4") for core in cores])


def with_stamps(descriptor: ttnn.ProgramDescriptor, address: int) -> ttnn.ProgramDescriptor:
    """A copy, whose kernels include the original sources."""
    copy = ttnn.ProgramDescriptor(kernels=descriptor.kernels, semaphores=descriptor.semaphores, cbs=descriptor.cbs)
    for kernel in copy.kernels:
        text = kernel.kernel_source
        if kernel.source_type == SourceType.FILE_PATH:
            path = _located(text)
            text = f'#include "{path}"'
            # ttnn does this for a file, and cannot for inline source.
            kernel.compiler_include_paths = [plain_folder(path.parent), *kernel.compiler_include_paths]
        kernel.kernel_source, kernel.source_type = stamped_source(text, address), SourceType.SOURCE_CODE
    copy.custom_program_hash = next(cache_keys)
    return copy


def _located(source: str) -> Path:
    """Where ttnn looks for a kernel, in its order."""
    folders = [
        Path.cwd(),
        os.environ.get("TT_METAL_KERNEL_PATH"),
        installation.SYSTEM_KERNELS,
        installation.runtime_tree(),
    ]
    paths = [Path(folder).absolute() / source for folder in folders if folder]
    return next((path for path in paths if path.is_file()), paths[0])


def kernel_names(descriptor: ttnn.ProgramDescriptor) -> dict[tuple[Core, str], str]:
    names: dict[tuple[Core, str], str] = {}
    for number, kernel in enumerate(descriptor.kernels):
        name = Path(kernel.kernel_source).name if kernel.source_type == SourceType.FILE_PATH else f"inline {number}"
        cores = ttnn.corerange_to_cores(kernel.core_ranges)
        names |= {(Core(core.x, core.y), _processor(kernel.config)): name for core in cores}
    return names


def _processor(config: object) -> str:
    if isinstance(config, ttnn.ComputeConfigDescriptor):
        return "trisc"
    if isinstance(config, ttnn.DataMovementConfigDescriptor):
        return "brisc" if config.processor == ttnn.DataMovementProcessor.RISCV_0 else "ncrisc"
    return READER.processor if isinstance(config, ttnn.ReaderConfigDescriptor) else WRITER.processor
