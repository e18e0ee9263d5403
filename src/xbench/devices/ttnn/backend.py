"""Opening a card (`device=ttnn`) or a simulator (`device=sim`)."""

from __future__ import annotations

import os
import traceback
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from xbench.devices.cards import find_cards
from xbench.devices.ttnn import chips, installation, profiler, simulators
from xbench.devices.ttnn import dispatch as dispatching
from xbench.devices.ttnn.failures import TTNN_ERRORS, reason
from xbench.errors import NoDevice
from xbench.hardware.device_info import DeviceInfo, blackhole_coordinates

if TYPE_CHECKING:
    from xbench.devices.base import Device
    from xbench.devices.settings import DeviceSettings

# With any of these, what answers for the card is not one, or does not run the kernels.
NOT_A_CARD = (
    simulators.SIMULATOR_VARIABLE,
    "TT_METAL_MOCK_CLUSTER_DESC_PATH",
    "TT_METAL_EMULE_MODE",
    "TT_METAL_NULL_KERNELS",
    "TT_METAL_KERNELS_EARLY_RETURN",
)
# Each of these builds extra code into every kernel.
SLOWS_KERNELS = (
    "TT_METAL_WATCHER",
    "TT_METAL_DPRINT_CORES",
    "TT_METAL_LIGHTWEIGHT_KERNEL_ASSERTS",
    "TT_METAL_LLK_ASSERTS",
    "TT_METAL_DEVICE_PROFILER",
)


def describe(settings: DeviceSettings) -> DeviceInfo:
    simulator = _simulator(settings)
    dispatch = dispatching.choose(settings, simulator)
    noc_x, noc_y = blackhole_coordinates(*dispatching.expected_grid(dispatch, simulator is not None))
    return DeviceInfo(
        kind="sim" if simulator else "ttnn",
        id=settings.id[0],
        version=installation.version(),
        dispatch=dispatch.mode,
        times="absent" if simulator else "measured",
        noc_x=noc_x,
        noc_y=noc_y,
        l1_small_bytes=settings.l1_small_size,
    )


def open_device(settings: DeviceSettings, logs: Path, profile: bool) -> tuple[Device, Sequence[str]]:
    simulator = _simulator(settings)
    dispatch = dispatching.choose(settings, simulator)
    installation.require()
    warnings = list(dispatch.warnings)
    if simulator:
        simulator.set_environment(logs)
    else:
        _refuse_stand_ins()
        chips.confine_to(settings.id[0])
        warnings += _instrumentation_warnings(profile)
    chips.separate_kernel_cache(settings.id[0])
    dispatching.set_environment(dispatch, simulator is not None)
    os.environ["TT_METAL_LOGS_PATH"] = str(logs.absolute())
    if profile:
        os.environ.update(profiler.ENVIRONMENT)
        os.environ.setdefault("TT_METAL_PROFILER_DIR", str(logs.absolute() / "generated/profiler"))
    device = _open(settings, dispatch.mode)
    info = device.info
    warnings += dispatching.grid_warnings(dispatch, info.cols, info.rows)
    if info.arch != "blackhole":
        warnings.append(f"This chip is a {info.arch}. xbench's limits, clock and experiments are Blackhole's.")
    return device, warnings


def _simulator(settings: DeviceSettings) -> simulators.Simulator | None:
    return simulators.locate(settings.path) if settings.kind == "sim" else None


def _refuse_stand_ins() -> None:
    for variable in NOT_A_CARD:
        if variable in os.environ:
            raise NoDevice(
                f"{variable} is set, so the times would not be those of kernels on a card. "
                "Unset it, or use device=sim for a simulator."
            )


def _instrumentation_warnings(profile: bool) -> list[str]:
    return [
        f"{variable} is set, which adds code to kernels and so to their times."
        for variable in SLOWS_KERNELS
        if os.environ.get(variable, "0") != "0" and not (profile and variable in profiler.ENVIRONMENT)
    ]


def _open(settings: DeviceSettings, dispatch: str) -> Device:
    try:
        from xbench.devices.ttnn.device import TtnnDevice
    except (ImportError, *TTNN_ERRORS) as error:
        traceback.print_exc()
        raise NoDevice(f"ttnn does not import: {reason(error)} (`xbench doctor` may say why).") from error
    try:
        return TtnnDevice(settings, dispatch)
    except TTNN_ERRORS as error:
        traceback.print_exc()
        raise NoDevice(_why_not_open(settings, dispatch, error)) from error


def _why_not_open(settings: DeviceSettings, dispatch: str, error: Exception) -> str:
    if profiler.ABSENT_MARK in str(error):
        return f"prof=1 needs the device profiler, and this ttnn was built without it. {profiler.ABSENT_ADVICE}"
    if settings.kind != "sim" and not find_cards():
        return "This machine has no Tenstorrent card. Use device=emu, or device=sim with a simulator."
    message = f"ttnn could not open device {settings.id[0]}: {reason(error)}"
    if installation.compiler() is None:
        return f"{message}\n{installation.compiler_advice()}"
    if dispatch == "eth" and not installation.has_eth_patch():
        return f"{message}\nEthernet dispatch needs a patched tt-metal, and none was found. Try device.dispatch=worker."
    return message
