"""A machine with cards, as far as xbench can see one: device nodes, sysfs and tt-smi, under a folder."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from tests import rig
from tests.devices.stand_ins.holder import listed
from tests.user import wait_until

STAND_INS = Path(__file__).with_name("stand_ins")
PCI_DEVICES = {"p": "0xb140", "n": "0x401e", "e": "0xfaca"}


class Machine:
    def __init__(self, root):
        self.root = Path(root)
        self.write("sys/module/tenstorrent/version", "2.7.0")
        (self.root / "locks").mkdir()
        self.install_tt_smi()

    def write(self, name, text):
        (path := self.root / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{text}\n")
        return path

    def add(self, bus, ordinal, card_type="p150a", serial=None, node=True):
        """Gives the chip's address. Without a node, it is another job's."""
        address = f"0000:{bus:02x}:00.0"
        pci = f"sys/bus/pci/devices/{address}"
        self.write(f"{pci}/vendor", "0x1e52")
        self.write(f"{pci}/device", PCI_DEVICES[card_type[0] if "galaxy" not in card_type else "p"])
        self.write(f"{pci}/iommu_group/type", "DMA-FQ")
        facts = {"tt_card_type": card_type, "tt_serial": serial or f"{bus:016X}", "tt_aiclk": 1350}
        for name, value in facts.items():
            self.write(f"{pci}/tenstorrent/tenstorrent!{ordinal}/{name}", value)
        self.write(f"proc/driver/tenstorrent/{ordinal}/pids", "")
        if node:
            self.write(f"dev/tenstorrent/{ordinal}", "")
        return address

    @contextmanager
    def colleague(self, ordinal=0):
        """A plain ttnn job, which has the chip open and may still be waiting for its lock."""
        command = [sys.executable, STAND_INS / "holder.py", self.root, str(ordinal)]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as job:
            wait_until(lambda: job.pid in listed(self.root, ordinal))
            try:
                yield job
            finally:
                job.kill()

    def set_clock(self, mhz):
        for file in self.root.glob("sys/bus/pci/devices/*/tenstorrent/*/tt_aiclk"):
            file.write_text(f"{mhz}\n")

    def install_tt_smi(self, version="6.1.0", status=0, works=True, seconds=0.3):
        options = json.dumps(
            {"root": str(self.root), "version": version, "status": status, "works": works, "seconds": seconds}
        )
        program = f"#!/bin/sh\nexec {sys.executable} -I -S {STAND_INS / 'tt_smi.py'} '{options}' \"$@\""
        self.write("bin/tt-smi", program).chmod(0o755)

    def resets(self):
        """For each run of tt-smi: the chips that it reset, those among them that were in use, and when it ran."""
        log = self.root / "resets"
        return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []

    def with_ttsim_as_its_card(self):
        """The environment for the rig's xbench."""
        (library := self.root / "libttsim.so").symlink_to(rig.simulator())
        described = next(rig.RIG.glob("lib/*/site-packages/ttnn/tt_metal/soc_descriptors/blackhole_140_arch.yaml"))
        library.with_name("soc_descriptor.yaml").symlink_to(described)
        return self.environment("ttnn") | {"TT_METAL_SIMULATOR": str(library), "TT_METAL_SLOW_DISPATCH_MODE": "1"}

    def environment(self, card="emulated"):
        """For xbench's processes. `card` is what answers for a card: the emulator, or real ttnn on a mock cluster."""
        return {
            "PYTHONPATH": str(STAND_INS),
            "PATH": f"{self.root / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "STAND_IN_ROOT": str(self.root),
            "STAND_IN_CARD": card,
        }
