"""An experiment's host file. One is loaded at a time, since each snapshot has its own copy of the modules beside it."""

import hashlib
import importlib.util
import site
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import ModuleType

from xbench.errors import ExperimentError, PointFailure
from xbench.experiment.scope import explained

_NAME = "xb_host"
_INSTALLED = (sys.prefix, sys.base_prefix, site.getusersitepackages(), str(Path(__file__).parents[2]))
_folders: list[Path] = []  # the loaded file's, if there is one


def load_host(path: Path) -> ModuleType:
    if (loaded := sys.modules.get(_NAME)) and loaded.__file__ == str(path):
        return loaded
    forget_host()
    spec = importlib.util.spec_from_file_location(_NAME, path)
    if spec is None or spec.loader is None:
        raise ExperimentError("host", f"{path.name} is not a .py file.")
    module = sys.modules[_NAME] = importlib.util.module_from_spec(spec)
    _folders.append(path.parent)
    sys.path.insert(0, str(path.parent))
    wrote_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        spec.loader.exec_module(module)
    except BaseException as error:
        forget_host()
        if isinstance(error, PointFailure | KeyboardInterrupt | MemoryError):
            raise
        raise ExperimentError("host", f"{path.name} failed to load: {explained(error)}") from error
    finally:
        sys.dont_write_bytecode = wrote_bytecode
    return module


def forget_host() -> None:
    while _folders:
        folder = _folders.pop()
        with suppress(ValueError):
            sys.path.remove(str(folder))
        for name, file in _module_files().items():
            if file.startswith(f"{folder}/"):
                del sys.modules[name]


def outside_modules() -> dict[str, str]:
    """The digest, by path, of each loaded module that is neither installed nor in the snapshot: those on PYTHONPATH."""
    return _outside_modules(len(sys.modules), tuple(_folders)) if _folders else {}


def file_digest(path: str) -> str | None:
    try:
        return hashlib.sha256(Path(path).read_bytes()).hexdigest()[:16]
    except OSError:
        return None


@cache
def _outside_modules(module_count: int, folders: tuple[Path, ...]) -> dict[str, str]:
    known = tuple(f"{folder}/" for folder in (*_INSTALLED, *folders))
    files = sorted(
        file for file in set(_module_files().values()) if file.endswith(".py") and not file.startswith(known)
    )
    return {file: digest for file in files if "site-packages" not in file and (digest := _digest_as_loaded(file))}


_digest_as_loaded = cache(file_digest)


def _module_files() -> dict[str, str]:
    files = {name: getattr(module, "__dict__", {}).get("__file__") for name, module in list(sys.modules.items())}
    return {name: file for name, file in files.items() if isinstance(file, str)}
