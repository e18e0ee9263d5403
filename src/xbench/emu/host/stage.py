"""The folder and the environment in which ttnn takes the emulator for a simulated chip."""

import os
import tempfile
from pathlib import Path
from typing import Any

import yaml

from xbench.emu import _core
from xbench.emu.host import compiler
from xbench.emu.model.chip import Chip
from xbench.emu.toolchain.tt_metal import TtMetal
from xbench.errors import NoDevice

# Of the user's own variables, ttnn heeds only these. The others are for a card.
HEEDED = ("TT_METAL_KERNEL_PATH",)
_NOT_HEEDED = ("TT_METAL_", "TT_VISIBLE_DEVICES", "TT_MESH_", "TT_SIMULATOR_", "ARCH_NAME")


class Stage:
    def __init__(self, tree: TtMetal, chip: Chip) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="xbench-ttnn-")
        folder = Path(self._folder.name)
        self.root, self.cache = folder / "root", folder / "cache"
        (stand_in := self.root / "runtime/sfpi/compiler/bin/riscv-tt-elf-g++").parent.mkdir(parents=True)
        stand_in.write_text(compiler.script())
        stand_in.chmod(0o755)
        for path in (*tree.root.glob("*"), *tree.root.glob("runtime/*")):
            if not (link := self.root / path.relative_to(tree.root)).exists():
                link.symlink_to(path)
        pattern = f"tt_metal/soc_descriptors/{chip.arch.name}_*_arch.yaml"
        if not (described := next(tree.root.glob(pattern), None)):
            raise NoDevice(f"{tree.root} has no {pattern}. Use run.ttnn=lookalike.")
        (folder / "soc_descriptor.yaml").symlink_to(described)
        (folder / "cluster_descriptor.yaml").write_text(yaml.safe_dump(_cluster(chip)))
        (library := folder / "emulator.so").symlink_to(_core.__file__)
        self._variables = {
            "TT_METAL_SIMULATOR": str(library),
            "TT_METAL_SLOW_DISPATCH_MODE": "1",
            "TT_METAL_CORE_GRID_OVERRIDE_TODEPRECATE": f"{chip.cols - 1},{chip.rows - 1}",
            "TT_METAL_RUNTIME_ROOT": str(self.root),
            "TT_METAL_CACHE": f"{self.cache}/",
            "TT_METAL_LOGS_PATH": str(folder / "logs"),
            # The Inspector and MPI would listen on ports.
            "OMPI_MCA_btl": "self",
            "TT_METAL_INSPECTOR": "0",
            "TT_METAL_INSPECTOR_RPC": "0",
        }

    def kernel_folders(self) -> list[Path]:
        """ttnn has one for each way in which the device has been opened."""
        return [*self.cache.glob("*/kernels"), *self.cache.glob("*/*/kernels")]

    def set_environment(self) -> None:
        """For native code alone: `os.environ` still has what the script was given, or has set."""
        for name in os.environ:
            if name.startswith(_NOT_HEEDED) and name not in HEEDED:
                os.unsetenv(name)
        for name, value in {"TT_LOGGER_LEVEL": os.environ.get("TT_LOGGER_LEVEL", "error"), **self._variables}.items():
            os.putenv(name, value)


def _cluster(chip: Chip) -> dict[str, Any]:
    """tt-umd's description of one card. ttnn keeps a line of cores for dispatch, so fewer may be fused off."""
    lines, used = chip.fusable
    if used >= len(lines):
        raise NoDevice(f"ttnn keeps some cores for dispatch, so it cannot open a grid of {chip.cols}x{chip.rows}.")
    is_wormhole, lacks_a_bank = chip.arch.fuses == "rows", chip.banks < chip.arch.dram_banks
    fused = max(min(len(chip.fused), len(lines) - used - 1), is_wormhole and used < len(lines) - 1)
    # Ops that put cores beside DRAM go by where ttnn takes the fused lines to be.
    spare = [*chip.fused, *(line for line in reversed(lines) if line not in chip.fused)]
    board, code = ("n150", 0x18) if is_wormhole else ("p100", 0x43) if lacks_a_bank else ("p150", 0x40)
    masks = {
        "noc_translation": True,
        "harvest_mask": sum(1 << lines.index(line) for line in spare[: min(fused, 1 if is_wormhole else 2)]),
        "dram_harvesting_mask": 1 << chip.banks if lacks_a_bank else 0,
        "eth_harvesting_mask": 0 if is_wormhole else 0x3FFF if lacks_a_bank else 0x120,
        "pcie_harvesting_mask": 0 if is_wormhole else 2,
    }
    return {
        "arch": {0: chip.arch.name},
        "chips": {0: [0, 0, 0, 0]} if is_wormhole else {},
        "chip_unique_ids": {0: 1},
        "ethernet_connections": [],
        "chips_with_mmio": [{0: 0}],
        "harvesting": {0: masks},
        "chip_to_bus_id": {0: "0x0001"},
        "boards": [[{"board_id": code << 36}, {"board_type": board}, {"chips": [0]}]],
        "asic_locations": {0: 0},
    }
