"""What can be learnt about the installed ttnn without importing it."""

import importlib.metadata
import importlib.util
import os
import re
from pathlib import Path

from xbench.errors import NoDevice

INSTALL_ADVICE = (
    "Run xbench from the environment that has your ttnn, or `pip install '.[ttnn]'` in a clone (Python 3.10 or 3.12)."
)
SYSTEM_SFPI = Path("/opt/tenstorrent/sfpi")
SYSTEM_KERNELS = Path("/usr/share/tenstorrent/kernels")
COMPILER_IN_SFPI = "compiler/bin/riscv-tt-elf-g++"
PATCHED_FILE = "tt_metal/impl/dispatch/topology.cpp"
PATCH_MARK = b"single_chip_arch_1cq_no_dispatch_s"


def package_folder() -> Path | None:
    spec = importlib.util.find_spec("ttnn")
    # Any folder named ttnn on the path gives a spec, but one with no origin.
    return Path(spec.origin).parent if spec and spec.origin else None


def version() -> str:
    try:
        return importlib.metadata.version("ttnn")
    except importlib.metadata.PackageNotFoundError:
        return "unknown"


def _own_tree() -> Path | None:
    """The folder that holds ttnn's tt_metal/: the package in a wheel, two levels above it in a checkout."""
    package = package_folder()
    candidates = [package, *package.parents] if package else []
    return next((folder for folder in candidates if (folder / "tt_metal").is_dir()), None)


def runtime_tree() -> Path | None:
    """Where ttnn finds its firmware sources, headers and descriptors."""
    named = os.environ.get("TT_METAL_RUNTIME_ROOT")
    return Path(named) if named else _own_tree()


def has_eth_patch() -> bool:
    """Only the tree that ttnn is imported from counts. A wheel does not ship the file."""
    return _is_patched(_own_tree())


def patch_elsewhere() -> str:
    """A sentence, with a space before it, if TT_METAL_HOME has a patch that the imported ttnn lacks."""
    home = os.environ.get("TT_METAL_HOME")
    if not home or has_eth_patch() or not _is_patched(Path(home)):
        return ""
    return f" TT_METAL_HOME has the patch, but this Python imports ttnn from {package_folder()}."


def _is_patched(tree: Path | None) -> bool:
    return tree is not None and (file := tree / PATCHED_FILE).is_file() and PATCH_MARK in file.read_bytes()


def _sfpi_folders() -> list[Path]:
    tree = runtime_tree()
    return [tree / "runtime/sfpi", SYSTEM_SFPI] if tree else [SYSTEM_SFPI]


def compiler() -> Path | None:
    return next((path for folder in _sfpi_folders() if (path := folder / COMPILER_IN_SFPI).is_file()), None)


def wanted_sfpi() -> str | None:
    tree = runtime_tree()
    pin = tree / "tt_metal/sfpi-version" if tree else None
    wanted = re.search(r"sfpi_version='(.+?)'", pin.read_text()) if pin and pin.is_file() else None
    return wanted[1] if wanted else None


def compiler_advice() -> str:
    release = f"SFPI {wanted}" if (wanted := wanted_sfpi()) else "SFPI"
    return f"Install {release} from https://github.com/tenstorrent/sfpi in {' or '.join(map(str, _sfpi_folders()))}."


def require() -> None:
    if package_folder() is None:
        raise NoDevice(f"ttnn is not installed for this Python. {INSTALL_ADVICE}")
