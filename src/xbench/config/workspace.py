"""Where experiments are found: the user's folders first, then the one bundled in the package."""

import os
import warnings
from dataclasses import dataclass, replace
from pathlib import Path

from xbench.errors import UserError
from xbench.paths import BUNDLED, shown
from xbench.terminal import say


@dataclass(frozen=True)
class Workspace:
    conf_dirs: tuple[Path, ...]
    flags: tuple[str, ...] = ()  # what makes another command find it

    @classmethod
    def find(cls, config_dir: str | Path | None = None) -> "Workspace":
        """`config_dir` is a workspace or its conf folder; without one, the current folder's is used."""
        own = own_conf(config_dir)
        for stray in own.glob("*/*.yml"):
            warnings.warn(f"{shown(stray)} is not read. Give it the ending .yaml.", stacklevel=1)
        conf_dirs = tuple(dict.fromkeys(path for path in (own, BUNDLED / "conf") if path.is_dir()))
        return cls(conf_dirs, () if config_dir is None else ("--config-dir", str(config_dir)))

    @property
    def roots(self) -> list[Path]:
        """The folders that hold kernels/."""
        return [conf.parent for conf in self.conf_dirs]

    def from_here(self) -> "Workspace":
        """With no workspace, a script's files are named from the current folder, so that rounds survive moving it."""
        return replace(self, conf_dirs=(Path.cwd() / "conf", *self.conf_dirs)) if self.roots[0] == BUNDLED else self

    def is_group(self, name: str) -> bool:
        return bool(name) and "." not in name and any((conf / name).is_dir() for conf in self.conf_dirs)

    def options(self, group: str) -> dict[str, Path]:
        """A config group's files by name. The first folder that has a name wins."""
        found = {
            path.relative_to(conf / group).with_suffix("").as_posix(): path
            for conf in reversed(self.conf_dirs)
            for path in (conf / group).rglob("*.yaml")
            if not path.name.startswith(".")
        }
        return dict(sorted(found.items()))


def own_conf(config_dir: str | Path | None) -> Path:
    """The user's own conf folder, which need not exist."""
    folder = Path(config_dir or ".").expanduser().resolve()
    if not folder.is_dir():
        raise UserError(f"--config-dir: there is no folder {folder}.")
    if config_dir is None:
        return _enclosing(folder) / "conf"
    return folder / "conf" if (folder / "conf").is_dir() else folder


def _enclosing(folder: Path) -> Path:
    """The nearest folder, from here upwards, that has experiments. Otherwise the bundled ones would stand in."""
    found = next((each for each in (folder, *folder.parents) if os.path.isdir(each / "conf" / "exp")), folder)
    if any(folder.glob("conf/**/*.yaml")) or found in (folder, BUNDLED):
        return folder
    say(f"Using the workspace in {found}. Paths such as outputs= still start from this folder.")
    return found
