"""A script's surroundings as they were in a stored round.

A script finds its files from `__file__` or from the current folder. So it gets a folder that stands for `/`, with the
round's files at their own paths, and beside them links to whatever else lies there today.
"""

import os
import re
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from xbench.scripts.messages import Trial


@contextmanager
def mirrored(root: Path, files: Mapping[str, bytes]) -> Iterator[Path]:
    """`files` have their snapshot names, which are relative to the workspace `root`."""
    originals = {original(root, name): content for name, content in files.items() if not _is_made_up(name)}
    folders = {Path.cwd(), *Path.cwd().parents, *(folder for path in originals for folder in path.parents)}
    with tempfile.TemporaryDirectory(prefix="xbench-") as name:
        mirror = Path(name).resolve()
        for folder in folders:
            inside(mirror, folder).mkdir(parents=True, exist_ok=True)
        for path, content in originals.items():
            inside(mirror, path).write_bytes(content)
        for folder in folders:
            with suppress(OSError):  # it may be gone, or closed to us
                for path in folder.iterdir():
                    if path not in folders and path not in originals and path.name != "__pycache__":
                        inside(mirror, path).symlink_to(path)
        yield mirror


def inside(mirror: Path, path: Path) -> Path:
    return mirror / path.relative_to("/")


def enter(mirror: Path) -> None:
    """Moves this process there."""
    sys.path[:] = [str(inside(mirror, Path(each))) if _is_copied(mirror, Path(each)) else each for each in sys.path]
    os.chdir(inside(mirror, Path.cwd()))


def as_outside(mirror: Path, trial: Trial) -> Trial:
    def outside(path: Path) -> Path:
        return "/" / path.relative_to(mirror) if path.is_relative_to(mirror) else path

    def renamed(files: Mapping[Path, bytes]) -> dict[Path, bytes]:
        return {outside(path): content for path, content in files.items()}

    programs = [replace(program, kept=renamed(program.kept)) for program in trial.programs]
    return replace(trial, file=outside(trial.file), modules=renamed(trial.modules), programs=programs)


def _is_copied(mirror: Path, folder: Path) -> bool:
    return folder.is_absolute() and (copy := inside(mirror, folder)).is_dir() and copy.resolve() == copy


def _is_made_up(name: str) -> bool:
    return name.startswith(("generated/", "experiments/"))


def original(root: Path, name: str) -> Path:
    name = re.sub(r"^above(\d+)/", lambda match: "../" * int(match[1]), re.sub("^external/", "/", name))
    return Path(os.path.abspath(root / name))
