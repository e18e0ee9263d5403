"""Finding Tenstorrent cards without opening them."""

from pathlib import Path

TENSTORRENT_PCI_VENDOR = "0x1e52"


def find_cards(root: Path = Path("/")) -> list[str]:
    """The device nodes or, if the driver made none, the cards on the PCI bus."""
    nodes = [str(node) for node in sorted(root.glob("dev/tenstorrent/[0-9]*"))]
    return nodes or [
        f"PCI device {vendor.parent.name}"
        for vendor in sorted(root.glob("sys/bus/pci/devices/*/vendor"))
        if vendor.read_text().strip() == TENSTORRENT_PCI_VENDOR
    ]
