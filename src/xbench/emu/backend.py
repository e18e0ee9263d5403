"""The emulator as a back end."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from xbench.emu.model.chip import CHIPS, Chip
from xbench.emu.toolchain import tt_metal
from xbench.errors import NoDevice, UserError, suggest

if TYPE_CHECKING:
    from xbench.devices.settings import DeviceSettings
    from xbench.emu.device import Emulator, RunOp
    from xbench.hardware.device_info import DeviceInfo


def describe(settings: DeviceSettings) -> DeviceInfo:
    unchecked(settings)
    return chip_of(settings).info(settings.id[0])


def open_device(
    settings: DeviceSettings, logs: Path, profile: bool, run_op: RunOp | None = None
) -> tuple[Emulator, Sequence[str]]:
    return open_chip(settings, chip_of(settings).info(settings.id[0]), run_op), ()


def open_chip(settings: DeviceSettings, info: DeviceInfo, run_op: RunOp | None = None) -> Emulator:
    """`info` is the chip's, with a script's own choices such as `l1_small_size`."""
    return _open(settings, chip_of(settings), info, run_op)


def open_like(settings: DeviceSettings, info: DeviceInfo, run_op: RunOp | None = None) -> Emulator:
    """An emulator on which a program fits exactly when it fits on the device that `info` describes."""
    try:
        chip = Chip.usual(info.arch, info.cols, info.rows, info.dram_banks)
    except ValueError as error:
        raise NoDevice(f"the emulator cannot stand in for this device: {error}") from None
    like = dataclasses.replace(chip.info(info.id), l1_small_bytes=info.l1_small_bytes, cb_base=info.cb_base)
    return _open(settings, chip, like, run_op)


def _open(settings: DeviceSettings, chip: Chip, info: DeviceInfo, run_op: RunOp | None) -> Emulator:
    from xbench.emu.device import Emulator

    (tree := tt_metal.find(settings.tt_metal)).require_usable()
    return Emulator(chip, info, unchecked(settings), tt_metal=tree, run_op=run_op, threads=settings.threads)


def chip_of(settings: DeviceSettings) -> Chip:
    chip = _whole_chip(settings)
    if not settings.grid:
        return chip
    try:
        cut = dataclasses.replace(chip, cols=settings.grid[0], rows=settings.grid[1], fused=())
    except ValueError as error:
        raise UserError(f"device.grid: {error}.") from None
    lines, used = cut.fusable
    return dataclasses.replace(cut, fused=chip.fused[: len(lines) - used])


def _whole_chip(settings: DeviceSettings) -> Chip:
    named = CHIPS[settings.chip]
    if settings.model is None:
        return named
    from xbench.emu.model.file import read_model

    chip = read_model(Path(settings.model))
    is_default = settings.chip == type(settings).model_fields["chip"].default
    if not is_default and (named.arch, named.cols, named.rows) != (chip.arch, chip.cols, chip.rows):
        raise UserError(
            f"device.chip={settings.chip} is not the chip of device.model, "
            f"a {chip.arch.label} with {chip.cols}x{chip.rows} cores. Give only one of the two."
        )
    return chip


def unchecked(settings: DeviceSettings) -> frozenset[str]:
    """The checks that are switched off."""
    if not settings.unchecked:
        return frozenset()
    from xbench.emu._core import CHECKS

    for name in settings.unchecked:
        if name not in (*CHECKS, "all"):
            raise UserError(
                f"device.unchecked: there is no check '{name}'.{suggest(name, [*CHECKS, 'all'])} "
                f"Give `all`, or some of: {', '.join(CHECKS)}."
            )
    return frozenset(CHECKS if "all" in settings.unchecked else settings.unchecked)
