"""The files that git ignores. People keep keys and large data in those, so no copy of them is stored."""

import os
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path


class Ignored:
    def __init__(self) -> None:
        self._known: dict[Path, bool] = {}

    def among(self, paths: Iterable[Path]) -> set[Path]:
        real = {path: path.resolve() for path in paths}
        by_repository = defaultdict(set)
        for path in set(real.values()) - self._known.keys():
            by_repository[next((folder for folder in path.parents if (folder / ".git").exists()), None)].add(path)
        for repository, own in by_repository.items():
            ignored = _ask_git(repository, own) if repository else ()
            self._known |= {path: path in ignored for path in own}
        return {path for path in real if self._known[real[path]]}


def _ask_git(repository: Path, paths: set[Path]) -> set[Path]:
    """Where git cannot say, as in another user's repository, all count as ignored."""
    if not shutil.which("git"):
        return paths
    asked = b"\0".join(map(os.fsencode, paths))
    done = subprocess.run(["git", "check-ignore", "-z", "--stdin"], cwd=repository, input=asked, capture_output=True)
    return {Path(os.fsdecode(name)) for name in done.stdout.split(b"\0")} if done.returncode in (0, 1) else paths
