"""Giving each worker one chip. Left alone, a process locks every chip that it can see."""

import os
from pathlib import Path

from xbench.devices.cards import VISIBLE_VARIABLE, PciChip, chip_numbered, find_cards, visible_chips
from xbench.devices.settings import DeviceSettings
from xbench.devices.ttnn import installation

MESH_VARIABLE = "TT_MESH_GRAPH_DESC_PATH"
LONE_BLACKHOLE = "tt_metal/fabric/mesh_graph_descriptors/p150_mesh_graph_descriptor.textproto"
CACHE_VARIABLE = "TT_METAL_CACHE"
# ttnn numbers the chips that it sees from 0, and a worker's is the first.
OWN_CHIP = 0


def own_chip(settings: DeviceSettings) -> PciChip | None:
    """None on a machine with no card. A worker's parent has named its chip by address, since numbers can shift."""
    if not find_cards():
        return None
    is_confined = any(os.environ.get(VISIBLE_VARIABLE) == chip.address for chip in visible_chips().values())
    return chip_numbered(None if is_confined else settings.id[0])[1]


def confine_to(chip: PciChip) -> None:
    os.environ[VISIBLE_VARIABLE] = chip.address
    if chip.card_type.startswith("p300") and (tree := installation.runtime_tree()):
        # One chip of a p300 is no system that ttnn knows, and it opens only when told that it is like a p150.
        os.environ.setdefault(MESH_VARIABLE, str(tree / LONE_BLACKHOLE))


def separate_kernel_cache(chip: int) -> None:
    """tt-metal asks that processes which run at once build their kernels in different folders."""
    if chip:
        os.environ[CACHE_VARIABLE] = str(kernel_cache() / f"chip-{chip}")


def kernel_cache() -> Path:
    return Path(os.environ.get(CACHE_VARIABLE) or Path.home() / ".cache/tt-metal-cache").absolute()
