"""The surroundings of a stored round's Python, as they were.

A script finds its files from `__file__` or from the current folder. So it gets a folder that stands for `/`, with the
round's files at their own paths. Beside them are copies of today's workspace, so that what it writes stays in there,
and links to everything else.
"""

import os
import shutil
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from xbench.inputs.names import EXPERIMENTS, GENERATED, original

# Past these, the rest of the workspace is linked.
MOST_COPIES = 5000
MOST_COPIED_BYTES = 256 * 2**20


@dataclass(frozen=True)
class Mirror:
    top: Path
    made_ns: int

    @classmethod
    def make(cls, top: Path, roots: Sequence[Path], files: Mapping[str, bytes], outputs: Path) -> "Mirror":
        """In the empty folder `top`. `files` have their snapshot names."""
        mirror = cls(top, top.stat().st_mtime_ns)
        own = {name: content for name, content in files.items() if not name.startswith((GENERATED, EXPERIMENTS))}
        originals = {original(name, roots): content for name, content in own.items()}
        folders = {roots[0], *roots[0].parents, Path.cwd(), *Path.cwd().parents}
        folders |= {folder for path in originals for folder in path.parents}
        for folder in folders:
            mirror.inside(folder).mkdir(parents=True, exist_ok=True)
        for path, content in originals.items():
            mirror.inside(path).write_bytes(content)
        mirror._fill(sorted(folders, key=lambda folder: len(folder.parts)), roots[0], outputs)
        return mirror

    def inside(self, path: Path) -> Path:
        return self.top / path.relative_to("/")

    def outside(self, path: Path) -> Path:
        return "/" / path.relative_to(self.top) if path.is_relative_to(self.top) else path

    def is_todays(self, path: Path) -> bool:
        """Whether the file at this real path was there before the mirror, and so is not the round's to change."""
        return not path.is_relative_to(self.top) and path.exists() and path.stat().st_ctime_ns <= self.made_ns

    def enter(self) -> None:
        """Moves this process there."""
        copies = [self.inside(Path(each).absolute()) for each in sys.path]
        sys.path[:] = [
            str(copy) if copy.is_dir() and copy.resolve() == copy else each
            for each, copy in zip(sys.path, copies, strict=True)
        ]
        os.chdir(self.inside(Path.cwd()))

    def _fill(self, folders: list[Path], workspace: Path, outputs: Path) -> None:
        copies, room = MOST_COPIES, MOST_COPIED_BYTES
        for folder in folders:  # which grows, so that files near the top are copied first
            for path in sorted(folder.iterdir()) if os.access(folder, os.R_OK) else ():
                copy = self.inside(path)
                if copy.exists() or path.name == "__pycache__":
                    continue
                with suppress(OSError):  # it is then linked
                    if copies and folder.is_relative_to(workspace) and not path.is_symlink():
                        if path.is_file() and (size := path.stat().st_size) <= room:
                            shutil.copy2(path, copy)
                            copies, room = copies - 1, room - size
                        elif path.is_dir() and _holds_work(path) and path not in (outputs, self.top):
                            copy.mkdir()
                            folders.append(path)
                if not copy.exists():
                    copy.symlink_to(path)


def _holds_work(folder: Path) -> bool:
    return not folder.name.startswith(".") and not (folder / "pyvenv.cfg").exists()
