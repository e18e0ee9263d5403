"""Stamps under ttnn. They go in L1 that the firmware has set aside, so they take no room and move no tensor."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import ttnn

from xbench.devices.own_kernels import own_kernel
from xbench.devices.stamps.pad import PAD_BYTES, stamped_source
from xbench.devices.ttnn import installation
from xbench.devices.ttnn.descriptors import SourceType, copy_of, set_text, with_own_key
from xbench.devices.ttnn.failures import NoStamps
from xbench.devices.ttnn.raw import WORD_BYTES, RawMemory
from xbench.hardware.device_info import DeviceInfo
from xbench.hardware.program import READER, WRITER, Program
from xbench.hardware.tensors import Core


class FirmwarePad:
    def __init__(self, raw: RawMemory, info: DeviceInfo, core: Core, launch: Callable[[Program], object]) -> None:
        """Only the firmware's headers know the address, so a kernel on `core` is asked for it."""
        self._raw = raw
        source, place = Path(__file__).with_name("find_pad.cpp"), ([core], info.cb_base)
        finder = own_kernel(source, READER, (core,), compile_args=(PAD_BYTES,), common_args=(info.cb_base,))
        borrowed = raw.read(*place, WORD_BYTES)
        raw.write(*place, np.zeros_like(borrowed))
        try:
            launch(Program((finder,)))
            self.address = int.from_bytes(raw.read(*place, WORD_BYTES).tobytes(), "little")
        finally:
            raw.write(*place, borrowed)
        if not 0 < self.address <= info.cb_base - PAD_BYTES:
            raise NoStamps("this ttnn's firmware has no room for stamps. Use device.timing=trace.")

    def write(self, cores: Sequence[Core], words: np.ndarray) -> None:
        self._raw.write(cores, self.address, words.view(np.uint8))

    def read(self, cores: Sequence[Core]) -> np.ndarray:
        return self._raw.read(cores, self.address, PAD_BYTES).copy().view(np.uint32)


def with_stamps(descriptor: ttnn.ProgramDescriptor, address: int) -> ttnn.ProgramDescriptor:
    """A copy, whose kernels include the original sources."""
    copy = copy_of(descriptor)
    for kernel in copy.kernels:
        if kernel.source_type == SourceType.FILE_PATH:
            # ttnn searches a file's own folder, and cannot for inline source.
            path = _located(kernel.kernel_source)
            set_text(kernel, stamped_source(f'#include "{path}"', address), path.name, [path.parent])
        else:
            kernel.kernel_source = stamped_source(kernel.kernel_source, address)
    return with_own_key(copy)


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
