"""Choosing how programs reach the cores, which also decides the grid."""

import os
from typing import Literal, NamedTuple

from xbench.devices.settings import DeviceSettings
from xbench.devices.ttnn import installation
from xbench.devices.ttnn.simulators import Simulator
from xbench.errors import UserError
from xbench.hardware.arch import BLACKHOLE, WORMHOLE, Arch

Mode = Literal["eth", "worker", "slow"]
SLOW_VARIABLE = "TT_METAL_SLOW_DISPATCH_MODE"
GRID_VARIABLE = "TT_METAL_CORE_GRID_OVERRIDE_TODEPRECATE"
# What ttnn says when it is asked for dispatch cores that the chip, or its own tables, lack.
NO_ETH_MARK = "No core coordinate found"


class Board(NamedTuple):
    """What is expected of a kind of card. The open device has the last word."""

    arch: Arch
    grid: tuple[int, int]  # when dispatch takes no Tensix core
    worker_grid: tuple[int, int]  # when it takes a column or a row
    dram_banks: int
    has_ethernet: bool = True


# By how the driver's name for the card starts. The first of an architecture stands for its simulators too.
BOARDS = {
    "p150": Board(BLACKHOLE, (12, 10), (11, 10), 8),
    "p100": Board(BLACKHOLE, (12, 10), (11, 10), 7, has_ethernet=False),
    "galaxy-blackhole": Board(BLACKHOLE, (13, 10), (12, 10), 8),
    "n150": Board(WORMHOLE, (8, 8), (8, 8), 12),
    "n300": Board(WORMHOLE, (8, 8), (8, 7), 12),
    "galaxy-wormhole": Board(WORMHOLE, (8, 9), (8, 9), 12),
}


def board_of(arch: Arch, card_type: str = "") -> Board:
    usual = next(board for board in BOARDS.values() if board.arch is arch)
    return next((board for name, board in BOARDS.items() if card_type.startswith(name)), usual)


class Dispatch(NamedTuple):
    mode: Mode
    warnings: tuple[str, ...] = ()


def choose(settings: DeviceSettings, board: Board, simulator: Simulator | None) -> Dispatch:
    if simulator and not simulator.has_fast_dispatch:
        if settings.dispatch != "auto":
            raise UserError(f"device.dispatch={settings.dispatch}: wolfpine has slow dispatch only. Leave it at auto.")
        return Dispatch("slow")
    if settings.dispatch != "auto":
        return Dispatch(settings.dispatch)
    if SLOW_VARIABLE in os.environ:
        warning = (
            f"{SLOW_VARIABLE} is set, so there are no traces: launches are timed from the host (timing=host), "
            "which includes the cost of launching. Unset it, or use device.timing=stamps."
        )
        return Dispatch("slow", (warning,) if settings.timing == "trace" and not simulator else ())
    if wish := os.environ.get("SP_DISPATCH"):
        if wish.lower() not in ("eth", "worker"):
            raise UserError(f"SP_DISPATCH is '{wish}'. Set it to eth or worker, or unset it.")
        return Dispatch("eth" if wish.lower() == "eth" else "worker")
    if simulator:
        return Dispatch("slow")  # it opens sooner
    if not needs_eth_patch(board):
        return Dispatch("worker")
    if installation.has_eth_patch():
        return Dispatch("eth")
    warning = (
        "This ttnn lacks the Ethernet-dispatch patch, so worker dispatch takes a column: the grid is smaller than "
        f"the card's {_size(board.grid)}.{installation.patch_elsewhere()} device.dispatch=worker silences this."
    )
    return Dispatch("worker", (warning,))


def needs_eth_patch(board: Board) -> bool:
    """Whether the patch would give the card more cores. On Wormhole any tt-metal has Ethernet dispatch."""
    return board.arch is BLACKHOLE and board.has_ethernet


def eth_advice(board: Board) -> str:
    """For when Ethernet dispatch does not open."""
    cause = "This chip may have no Ethernet core to spare."
    if not board.has_ethernet:
        cause = "This card has no Ethernet cores to dispatch from."
    elif needs_eth_patch(board) and not installation.has_eth_patch():
        cause = f"Ethernet dispatch needs a patched tt-metal, and this ttnn is not one.{installation.patch_elsewhere()}"
    return f"{cause} Try device.dispatch=worker."


def _caps_grid(mode: Mode, board: Board, simulated: bool) -> bool:
    """Simulated chips have no cores fused off. Capped, they plan the same points as a card and the emulator."""
    return simulated or (mode == "eth" and needs_eth_patch(board))


def expected_grid(mode: Mode, board: Board, simulated: bool) -> tuple[int, int]:
    if (cap := os.environ.get(GRID_VARIABLE)) is not None:
        try:
            last_x, last_y = map(int, cap.split(","))
        except ValueError:
            raise UserError(f"{GRID_VARIABLE} is '{cap}'. It names the last core, as in 11,9.") from None
        return last_x + 1, last_y + 1
    return board.worker_grid if mode == "worker" and not simulated else board.grid


def set_environment(mode: Mode, board: Board, simulated: bool) -> None:
    """ttnn reads these once, when a process first touches a device."""
    if mode == "slow":
        os.environ[SLOW_VARIABLE] = "1"
    else:
        os.environ.pop(SLOW_VARIABLE, None)
    if _caps_grid(mode, board, simulated):
        os.environ.setdefault(GRID_VARIABLE, ",".join(str(side - 1) for side in board.grid))


def grid_warnings(mode: Mode, board: Board, grid: tuple[int, int]) -> list[str]:
    if mode != "eth" or not needs_eth_patch(board) or grid == board.grid:
        return []
    return [
        f"Ethernet dispatch gave a {_size(grid)} grid, not {_size(board.grid)}. "
        f"{GRID_VARIABLE} is '{os.environ.get(GRID_VARIABLE)}'; xbench sets it rightly if you leave it unset."
    ]


def _size(grid: tuple[int, int]) -> str:
    return f"{grid[0]}x{grid[1]}"
