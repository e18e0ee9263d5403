"""Where xbench's own files are, and how to show a path."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
# Holds conf/, kernels/ and emulator/abi/. A checkout has them at its top.
BUNDLED = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]


def shown(path: Path) -> str:
    """A path as a message should give it: relative if it is below the current folder."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
