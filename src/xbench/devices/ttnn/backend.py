"""Opening a card (`device=ttnn`) or a simulator (`device=sim`)."""

from __future__ import annotations

import os
import re
import traceback
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from xbench.devices.cards import CardFailure, PciChip
from xbench.devices.ttnn import abilities, chips, installation, profiler, simulators, trial, variables
from xbench.devices.ttnn import dispatch as dispatching
from xbench.devices.ttnn.failures import BUILD_FAILURE, MACHINE_TROUBLE, TTNN_ERRORS, reason
from xbench.errors import NoDevice
from xbench.hardware.arch import BLACKHOLE, arch_named
from xbench.hardware.device_info import DeviceInfo

if TYPE_CHECKING:
    from xbench.devices.settings import DeviceSettings
    from xbench.devices.ttnn.device import TtnnDevice

# In what ttnn says as it opens a device, these are no fault of the card's.
SOFTWARE_FAILURE = re.compile(
    f"{BUILD_FAILURE.pattern}|{MACHINE_TROUBLE.pattern}|{profiler.ABSENT_MARK}|Compiler version"
)


class _Target(NamedTuple):
    simulator: simulators.Simulator | None
    chip: PciChip | None
    board: dispatching.Board
    dispatch: dispatching.Dispatch


def _target(settings: DeviceSettings) -> _Target:
    """On a machine with no card, a p150 is assumed."""
    simulator = simulators.locate(settings.path) if settings.kind == "sim" else None
    chip = None if simulator else chips.own_chip(settings)
    if chip:
        board = dispatching.board_of(arch_named(chip.arch), chip.card_type)
    else:
        board = dispatching.board_of(simulator.arch if simulator else BLACKHOLE)
    return _Target(simulator, chip, board, dispatching.choose(settings, board, simulator))


def describe(settings: DeviceSettings) -> DeviceInfo:
    simulator, _, board, dispatch = _target(settings)
    noc_x, noc_y = board.arch.coordinates(*dispatching.expected_grid(dispatch.mode, board, simulator is not None))
    return DeviceInfo(
        kind="sim" if simulator else "ttnn",
        id=settings.id[0],
        version=installation.version(),
        dispatch=dispatch.mode,
        times="absent" if simulator else "measured",
        noc_x=noc_x,
        noc_y=noc_y,
        arch=board.arch,
        dram_banks=board.dram_banks,
        l1_small_bytes=settings.l1_small_size,
    )


def prepare(settings: DeviceSettings, logs: Path, profile: bool) -> list[str]:
    """Sets this process's environment for ttnn, without importing it. Gives warnings."""
    return _prepare(_target(settings), settings, logs, profile)


def adopt(opened: Any, dispatch: str, settings: DeviceSettings, profile: bool) -> TtnnDevice:
    """The device that a script opened with ttnn, after `prepare`."""
    return _wrap(opened, dispatch, _target(settings), settings, profile)


def open_device(settings: DeviceSettings, logs: Path, profile: bool) -> tuple[TtnnDevice, Sequence[str]]:
    target = _target(settings)
    warnings = _prepare(target, settings, logs, profile)
    device = _wrap(_open(target, settings), target.dispatch.mode, target, settings, profile)
    grid = device.info.cols, device.info.rows
    if target.chip:
        warnings += [
            f"{variable} is set, which adds code to kernels. Their times get no verdict against those without it."
            for variable in device.info.instruments
        ]
    return device, warnings + dispatching.grid_warnings(target.dispatch.mode, target.board, grid)


def _prepare(target: _Target, settings: DeviceSettings, logs: Path, profile: bool) -> list[str]:
    installation.require()
    warnings = list(target.dispatch.warnings)
    if target.simulator:
        target.simulator.set_environment(logs)
    else:
        variables.refuse_stand_ins()
        if not target.chip:
            raise NoDevice("This machine has no Tenstorrent card. Use device=emu, or device=sim with a simulator.")
        chips.confine_to(target.chip)
    variables.drop_operation_timeout()
    if settings.timing != "trace" or profile:
        variables.refuse_what_takes_the_pad()
    chips.separate_kernel_cache(target.chip.ordinal if target.chip else settings.id[0])
    dispatching.set_environment(target.dispatch.mode, target.board, target.simulator is not None)
    os.environ["TT_METAL_LOGS_PATH"] = str(logs.absolute())
    if profile and target.chip and trial.try_ttnn().has_profiler:
        os.environ.update(profiler.ENVIRONMENT)
        os.environ.setdefault("TT_METAL_PROFILER_DIR", str(logs.absolute() / "generated/profiler"))
    return warnings


def _open(target: _Target, settings: DeviceSettings) -> Any:
    try:
        missing = abilities.missing_names()
    except (ImportError, *TTNN_ERRORS) as error:
        traceback.print_exc()
        raise NoDevice(f"ttnn does not import: {reason(error)} (`xbench doctor` may say why).") from error
    if lack := abilities.too_old(missing):
        raise NoDevice(f"This ttnn, version {installation.version()}, is too old. {lack}")
    from xbench.devices.ttnn.device import open_mesh

    try:
        return open_mesh(settings, target.dispatch.mode)
    except TTNN_ERRORS as error:
        traceback.print_exc()
        raise _why_not_open(target, settings, error) from error


def _wrap(opened: Any, dispatch: str, target: _Target, settings: DeviceSettings, profile: bool) -> TtnnDevice:
    from xbench.devices.ttnn.device import TtnnDevice

    has_profiler = profile and target.chip is not None and profiler.ENVIRONMENT.items() <= os.environ.items()
    return TtnnDevice(opened, settings, dispatch, target.chip, has_profiler)


def _why_not_open(target: _Target, settings: DeviceSettings, error: Exception) -> NoDevice:
    message = f"ttnn could not open device {settings.id[0]}: {reason(error)}"
    if installation.compiler() is None:
        return NoDevice(f"{message}\n{installation.compiler_advice()}")
    if SOFTWARE_FAILURE.search(str(error)):
        return NoDevice(message)
    if target.dispatch.mode == "eth" and (target.simulator or dispatching.NO_ETH_MARK in str(error)):
        return NoDevice(f"{message}\n{dispatching.eth_advice(target.board)}")
    return CardFailure(message)
