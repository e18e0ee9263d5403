"""Real ttnn over the emulator. ttnn opens it as a simulated chip, and each launch comes out of L1 as a Call."""

import atexit
import functools
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import ttnn

from xbench.devices.settings import DeviceSettings
from xbench.emu import _core, backend
from xbench.emu.device import Emulator
from xbench.emu.host.builds import Build, read_build
from xbench.emu.host.launches import Started
from xbench.emu.host.mailbox import mailbox_of
from xbench.emu.host.stage import Stage
from xbench.emu.toolchain.tt_metal import TtMetal
from xbench.errors import NoDevice
from xbench.hardware.banks import l1_banks
from xbench.hardware.device_info import DeviceInfo
from xbench.hardware.tensors import Core
from xbench.scripts.real.buffers import Blocks

_MARK = 0xBA2C0000  # plus a bank's number


class Bridge:
    """A process has at most one. `on_launch` runs inside ttnn, so `settle` raises what it raised."""

    def __init__(self, settings: DeviceSettings, tree: TtMetal, stage: Stage) -> None:
        self.tree, self._settings, self._stage = tree, settings, stage
        self._chip = backend.chip_of(settings)
        self._mailbox = mailbox = mailbox_of(tree, self._chip.arch)
        is_wormhole = self._chip.arch.fuses == "rows"
        self._link = _core.Link.connect(is_wormhole, mailbox.go_address, mailbox.signal_byte, mailbox.go, mailbox.init)
        atexit.register(self._link.detach)
        self.on_launch: Callable[[Sequence[Started]], None] = lambda started: None
        self.wants_blocks = True
        self.device: Any = None
        self._failure: BaseException | None = None
        self.build_of = functools.cache(self._build_of)
        # ttnn reads its environment once, here, before a script can set a variable that is meant for a card.
        stage.set_environment()
        ttnn.SetRootDir(str(stage.root))
        ttnn.get_arch_name()

    @property
    def transfers(self) -> int:
        """How often the host has read or written tensors' memory."""
        return int(self._link.transfers)

    def open(self, original: Callable[..., Any], *args: Any, **keywords: Any) -> Any:
        """There is no dispatcher, so whatever config is asked for, the grid is the chip's."""

        def plain(value: Any) -> Any:
            is_config = isinstance(value, ttnn._ttnn.device.DispatchCoreConfig)
            return ttnn.DispatchCoreConfig(ttnn.DispatchCoreType.WORKER) if is_config else value

        self._stage.set_environment()
        opened = original(*map(plain, args), **{name: plain(value) for name, value in keywords.items()})
        device = next(iter(opened.values())) if isinstance(opened, dict) else opened
        if self.device is None or device.id() != self._device_id:
            self._attach(device)
        return opened

    def settle(self) -> None:
        """Runs what has been launched."""
        self._link.settle()
        failure, self._failure = self._failure, None
        if failure:
            raise failure

    def folder_of(self, name: bytes) -> Path:
        folders = (kernels / os.fsdecode(name) for kernels in self._stage.kernel_folders())
        return next(filter(Path.is_dir, folders))

    def _build_of(self, name: bytes) -> Build:
        return read_build(self.folder_of(name))

    def _attach(self, device: Any) -> None:
        l1 = ttnn._ttnn.reports.get_device_info(device)
        small = ttnn.get_memory_view(device, ttnn.BufferType.L1_SMALL).total_bytes_per_bank
        info = replace(
            self._chip.info(self._settings.id[0]), cb_base=l1.address_at_first_l1_cb_buffer, l1_small_bytes=small
        )
        grid = device.compute_with_storage_grid_size()
        if (grid.x, grid.y, device.dram_grid_size().x) != (info.cols, info.rows, info.dram_banks):
            raise NoDevice(f"ttnn opens a {grid.x}x{grid.y} grid, not {info.cols}x{info.rows}. Use run.ttnn=lookalike.")
        emulator = backend.open_chip(self._settings, info)
        emulator.stock_tree = self.tree
        emulator.connect(self._link, self._guarded(self._note_blocks), self._guarded(self._run))
        self.emulator: Emulator = emulator
        self.device, self._device_id = device, device.id()
        self._cores = {(x, y): Core(i, j) for j, y in enumerate(info.noc_y) for i, x in enumerate(info.noc_x)}
        self._find_banks(info)

    def _find_banks(self, info: DeviceInfo) -> None:
        """By where ttnn writes tensors that have a page in each."""

        def marked(banks: int, config: Any) -> Any:
            words = np.repeat(np.arange(banks, dtype=np.uint32) + _MARK, 16).reshape(banks, 16)
            return ttnn.Tensor(words, ttnn.uint32).to(self.device, config)

        in_dram = marked(info.dram_banks, ttnn.DRAM_MEMORY_CONFIG)
        found = {word - _MARK: (x, y, at - in_dram.buffer_address()) for x, y, at, word in self._link.stray_writes()}
        for bank in range(info.dram_banks):
            self._link.add_bank(*found[bank])
        in_l1 = marked(len(l1_banks(info)), ttnn.L1_MEMORY_CONFIG)
        blocks = Blocks(self.device, info)
        spec, placement = blocks.region("l1", blocks.holder("l1", in_l1.buffer_address()) or (0, 4))
        self.emulator.memory.hold([spec], {spec.name: placement})
        marks = self.emulator.memory.read_image(spec.name)
        self.emulator.memory.write_image(spec.name, np.zeros_like(marks))
        if not np.array_equal(marks.view(np.uint32)[:, 0] - _MARK, np.arange(len(marks))):
            raise NoDevice("this ttnn orders L1's banks in a way that the emulator does not. Use run.ttnn=lookalike.")

    def _guarded(self, call: Callable[[], None]) -> Callable[[], None]:
        """After a failure, the rest of the op's launches are dropped."""

        def guarded() -> None:
            try:
                if self._failure is None:
                    call()
            except BaseException as failure:
                self._failure = failure

        return guarded

    def _note_blocks(self) -> None:
        """By the time that the launch is run, the op may have freed its temporaries."""
        if self.wants_blocks:
            self.blocks = Blocks(self.device, self.emulator.info)

    def _run(self) -> None:
        started = [Started(self._mailbox, self._cores[x, y], *rest) for x, y, *rest in self._link.started()]
        self.on_launch(sorted(started, key=lambda each: each.core[::-1]))
