"""Where experiments are found: the user's folders first, then the one bundled in the package."""

from dataclasses import dataclass
from pathlib import Path

from xbench.errors import UserError
from xbench.paths import BUNDLED


@dataclass(frozen=True)
class Workspace:
    conf_dirs: tuple[Path, ...]

    @classmethod
    def find(cls, config_dir: str | Path | None = None) -> "Workspace":
        """`config_dir` is a workspace or its conf folder; without one, the current folder's is used."""
        folder = Path(config_dir or ".").expanduser().resolve()
        if not folder.is_dir():
            raise UserError(f"--config-dir: there is no folder {folder}.")
        own = folder / "conf" if config_dir is None or (folder / "conf").is_dir() else folder
        return cls(tuple(dict.fromkeys(path for path in (own, BUNDLED / "conf") if path.is_dir())))

    @property
    def kernel_dirs(self) -> tuple[Path, ...]:
        return tuple(conf.parent / "kernels" for conf in self.conf_dirs)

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
