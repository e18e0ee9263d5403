"""Choosing how programs reach the cores, which also decides the grid and the timing method."""

import os
from typing import Literal, NamedTuple

from xbench.devices.settings import DeviceSettings
from xbench.devices.ttnn import installation
from xbench.devices.ttnn.simulators import Simulator
from xbench.errors import UserError

SLOW_VARIABLE = "TT_METAL_SLOW_DISPATCH_MODE"
GRID_VARIABLE = "TT_METAL_CORE_GRID_OVERRIDE_TODEPRECATE"
# A p150's Tensix cores. Worker dispatch takes a column of them.
FULL_COLS, FULL_ROWS = 12, 10


class Dispatch(NamedTuple):
    mode: Literal["eth", "worker", "slow"]
    warnings: tuple[str, ...] = ()


def choose(settings: DeviceSettings, simulator: Simulator | None) -> Dispatch:
    if simulator and not simulator.has_fast_dispatch:
        if settings.dispatch != "auto":
            raise UserError(f"device.dispatch={settings.dispatch}: wolfpine has slow dispatch only. Leave it at auto.")
        return Dispatch("slow")
    if settings.dispatch != "auto":
        return Dispatch(settings.dispatch)
    if SLOW_VARIABLE in os.environ:
        warning = (
            f"{SLOW_VARIABLE} is set, so there are no traces: without prof=1, launches are timed from the host "
            "(timing=host), which includes the cost of launching. Unset it for trace timing."
        )
        return Dispatch("slow", () if simulator else (warning,))
    if wish := os.environ.get("SP_DISPATCH"):
        if wish.lower() not in ("eth", "worker"):
            raise UserError(f"SP_DISPATCH is '{wish}'. Set it to eth or worker, or unset it.")
        return Dispatch("eth" if wish.lower() == "eth" else "worker")
    if simulator:
        return Dispatch("slow")  # it opens sooner, and a simulator has no time to measure with traces
    if installation.has_eth_patch():
        return Dispatch("eth")
    warning = (
        "This tt-metal lacks the Ethernet-dispatch patch, so worker dispatch takes a column: the grid is smaller "
        f"than the {FULL_COLS}x{FULL_ROWS} that kernels were tuned on. device.dispatch=worker silences this."
    )
    return Dispatch("worker", (warning,))


def _caps_grid(dispatch: Dispatch, simulated: bool) -> bool:
    """Simulated chips have more columns than a p150. Capped, they plan the same points as a card and the emulator."""
    return simulated or dispatch.mode == "eth"


def expected_grid(dispatch: Dispatch, simulated: bool) -> tuple[int, int]:
    if (cap := os.environ.get(GRID_VARIABLE)) is not None:
        try:
            last_x, last_y = map(int, cap.split(","))
        except ValueError:
            raise UserError(f"{GRID_VARIABLE} is '{cap}'. It names the last core, as in 11,9.") from None
        return last_x + 1, last_y + 1
    loses_column = dispatch.mode == "worker" and not simulated
    return FULL_COLS - loses_column, FULL_ROWS


def set_environment(dispatch: Dispatch, simulated: bool) -> None:
    """ttnn reads these once, when a process first touches a device."""
    if dispatch.mode == "slow":
        os.environ[SLOW_VARIABLE] = "1"
    else:
        os.environ.pop(SLOW_VARIABLE, None)
    if _caps_grid(dispatch, simulated):
        os.environ.setdefault(GRID_VARIABLE, f"{FULL_COLS - 1},{FULL_ROWS - 1}")


def grid_warnings(dispatch: Dispatch, cols: int, rows: int) -> list[str]:
    if dispatch.mode != "eth" or (cols, rows) == (FULL_COLS, FULL_ROWS):
        return []
    return [
        f"Ethernet dispatch gave a {cols}x{rows} grid, not {FULL_COLS}x{FULL_ROWS}. "
        f"{GRID_VARIABLE} is '{os.environ.get(GRID_VARIABLE)}'; on a p150, leave it unset."
    ]
