"""What this machine has of all that a card needs. Nothing here opens a card, which may be in use."""

import importlib.metadata
import os
import re
import shutil
from typing import NamedTuple

from xbench.devices import cards, tt_smi
from xbench.devices.cards import PciChip
from xbench.devices.ttnn import abilities, dispatch, installation, trial
from xbench.devices.versions import release, said_version
from xbench.errors import NoDevice
from xbench.hardware.arch import ARCHS, BLACKHOLE

# tt-umd refuses an older tt-kmd.
OLDEST_DRIVER = (2, 0)
HUGEPAGES = "sys/kernel/mm/hugepages/hugepages-1048576kB/nr_hugepages"
SFPI_VERSION = re.compile(r"sfpi[\w-]*:(\d+\.\d+\.\d+)")


class Finding(NamedTuple):
    topic: str
    found: str
    advice: str = ""  # empty if nothing is missing
    essential: bool = False  # whether the device is unusable without it

    @property
    def blocks(self) -> bool:
        return self.essential and bool(self.advice)

    def record(self) -> dict[str, str | None]:
        status = "gap" if self.advice else "ok"
        return {"topic": self.topic, "status": status, "found": self.found, "advice": self.advice or None}


def examine() -> list[Finding]:
    try:
        chips = cards.visible_chips()
    except NoDevice as error:
        return [Finding("cards", str(error), f"Correct {cards.VISIBLE_VARIABLE}, or unset it.", True), *_software([])]
    if not chips:
        return [_no_chip(), *_software([])]
    usable = list(chips.values())
    return [_chips(chips), _driver(usable), _host_memory(usable), *_software(usable)]


def _no_chip() -> Finding:
    if not (found := ", ".join(cards.find_cards())):
        return Finding("cards", "none", "Without one, use device=emu (the default here) or device=sim.", True)
    if not cards.device_nodes():
        advice = "Install and load the driver, tt-kmd. In a container, pass /dev/tenstorrent through."
        return Finding("cards", f"{found}, with no device node", advice, True)
    if cards.numbered_chips():
        return Finding("cards", f"{found}, all hidden", f"{cards.VISIBLE_VARIABLE} is empty. Unset it.", True)
    if any(os.access(node, os.R_OK | os.W_OK) for node in cards.device_nodes()):
        return Finding("cards", f"{found}, with no PCI address", "In a container, mount /sys.", True)
    return Finding("cards", found, f"Give this user read and write access to {found}.", True)


def _chips(chips: dict[int, PciChip]) -> Finding:
    def about(number: int, chip: PciChip) -> str:
        return f"{number}: {chip.card_type or 'a card'} ({chip.arch}) at {chip.address}"

    found = "; ".join(about(*each) for each in chips.items())
    if unknown := [chip for chip in chips.values() if chip.arch not in ARCHS]:
        return Finding("cards", found, f"xbench knows only {' and '.join(ARCHS)}.", len(unknown) == len(chips))
    if any(chip.aiclk_mhz is None for chip in chips.values()):
        return Finding("cards", found, "The driver gives no tt_aiclk, so the usual clock is assumed. Update tt-kmd.")
    return Finding("cards", found)


def _driver(chips: list[PciChip]) -> Finding:
    version = cards.attribute(cards.ROOT / "sys/module/tenstorrent/version")
    found = f"tt-kmd {version or 'of no known version'}"
    if release(version) < OLDEST_DRIVER:
        return Finding("driver", found, f"ttnn needs tt-kmd {'.'.join(map(str, OLDEST_DRIVER))} or later.", True)
    if any(chip.holders is None for chip in chips):
        return Finding("driver", found, "It does not say who has a chip open, so none is reset. tt-kmd 2.5 does.")
    return Finding("driver", found)


def _host_memory(chips: list[PciChip]) -> Finding:
    """ttnn maps host memory for each chip through an IOMMU, or else as a 1 GiB page."""
    kinds = [cards.attribute(cards.pci_folder(chip.address) / "iommu_group/type") for chip in chips]
    if not (needed := sum(not kind.startswith("DMA") for kind in kinds)):
        return Finding("memory", "an IOMMU")
    pages = int(cards.attribute(cards.ROOT / HUGEPAGES) or 0)
    mounts = cards.attribute(cards.ROOT / "proc/mounts").splitlines()
    is_mounted = any(" hugetlbfs " in line and re.search("pagesize=(1024M|1G)", line) for line in mounts)
    found = f"no IOMMU, and 1 GiB hugepages: {pages}" + ("" if is_mounted else ", not mounted")
    advice = "Turn the IOMMU on, or give each chip a 1 GiB hugepage in /dev/hugepages-1G, as tt-system-tools does."
    return Finding("memory", found, "" if is_mounted and pages >= needed else advice, not (is_mounted and pages))


def _software(chips: list[PciChip]) -> list[Finding]:
    if (folder := installation.package_folder()) is None:
        unknown = [Finding(topic, "unknown", "Install ttnn first.") for topic in ("compiler", "patch", "profiler")]
        return [Finding("ttnn", "not installed", installation.INSTALL_ADVICE, True), *unknown, _tt_smi()]
    tried = trial.try_ttnn()
    about = f"{installation.version()} in {folder}"
    if tried.import_error:
        found = f"{about}, but it does not import: {tried.import_error}"
        library = Finding("ttnn", found, "Install or build it again.", True)
        can_do = [Finding("profiler", "unknown", "Repair ttnn first.")]
    else:
        library = Finding("ttnn", about, abilities.too_old(tried.missing_names), True)
        absent = "not in this build of ttnn, so prof=1 makes its timeline from stamps"
        profiling = Finding("profiler", "in this build of ttnn" if tried.has_profiler else absent)
        can_do = [*([] if library.advice else _abilities(tried.missing_names)), profiling]
    numpy = examine_numpy(importlib.metadata.version("numpy"), importlib.metadata.version("pyarrow"))
    return [library, numpy, _compiler(), _patch(chips), *can_do, _tt_smi()]


def _abilities(missing: frozenset[str]) -> list[Finding]:
    present = [ability for ability, test in abilities.TESTS.items() if test.name not in missing]
    can = Finding("can", ", ".join(["experiment files", "scripts", "stamps", "traces", *present]))
    return [can] + [
        Finding("cannot", ability, f"So {test.otherwise}. A newer ttnn has it.")
        for ability, test in abilities.TESTS.items()
        if ability not in present
    ]


def examine_numpy(numpy: str, pyarrow: str) -> Finding:
    """A later `pip install` can lift either past what works beside ttnn."""
    found = f"{numpy}, with pyarrow {pyarrow}"
    advice = "Run `pip install 'numpy<2' 'pyarrow<26'`."
    if not numpy.startswith("1."):
        return Finding("numpy", found, f"ttnn 0.81 needs numpy 1. {advice}")
    if int(pyarrow.split(".")[0]) >= 26:
        return Finding("numpy", found, f"That pyarrow does not import with numpy 1. {advice}", True)
    return Finding("numpy", found)


def _compiler() -> Finding:
    if not (compiler := installation.compiler()):
        return Finding("compiler", "not found", installation.compiler_advice(), True)
    if not (said := SFPI_VERSION.search(said_version(str(compiler)))):
        return Finding("compiler", f"{compiler}, which does not say that it is SFPI", installation.compiler_advice())
    is_wanted = installation.wanted_sfpi() in (said[1], None)
    return Finding(
        "compiler", f"SFPI {said[1]} at {compiler}", "" if is_wanted else installation.compiler_advice(), True
    )


def _patch(chips: list[PciChip]) -> Finding:
    boards = [dispatch.board_of(ARCHS[chip.arch], chip.card_type) for chip in chips if chip.arch in ARCHS]
    if not any(map(dispatch.needs_eth_patch, boards or [dispatch.board_of(BLACKHOLE)])):
        return Finding("patch", "these cards have no use for the Ethernet-dispatch patch")
    if installation.has_eth_patch():
        return Finding("patch", "this ttnn has the Ethernet-dispatch patch")
    advice = "A p150 gives 11x10 cores without it. For 12x10, run xbench with the ttnn of a patched tt-metal."
    return Finding("patch", "no Ethernet-dispatch patch", advice + installation.patch_elsewhere())


def _tt_smi() -> Finding:
    if path := shutil.which(tt_smi.PROGRAM):
        return Finding("tt-smi", path)
    return Finding("tt-smi", "not on PATH", "To reset a hung card, `pip install tt-smi` or set device.reset.")
