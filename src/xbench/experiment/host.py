"""An experiment's host file. One is loaded at a time, since each round has its own version of the modules beside it."""

import sys
from contextlib import suppress
from pathlib import Path
from types import ModuleType

from xbench.errors import ExperimentError, PointFailure
from xbench.experiment.scope import explained
from xbench.inputs.watcher import is_users

_NAME = "xb_host"
_loaded: list[tuple[Path, Path | None, set[str]]] = []  # its file and copy, and the modules that came before it


def load_host(path: Path, copy: Path | None = None) -> ModuleType:
    """It runs where it lies, so that it finds its data. Its text is that of `copy`, if there is one."""
    if _loaded and _loaded[0][:2] == (path, copy):
        return sys.modules[_NAME]
    forget_host()
    if path.suffix != ".py":
        raise ExperimentError("host", f"{path.name} is not a .py file.")
    _loaded.append((path, copy, set(sys.modules)))
    module = sys.modules[_NAME] = ModuleType(_NAME)
    module.__file__ = str(path)
    sys.path.insert(0, str(path.parent))
    wrote_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        exec(compile((copy or path).read_bytes(), path, "exec", dont_inherit=True), vars(module))
    except BaseException as error:
        forget_host()
        if isinstance(error, PointFailure | KeyboardInterrupt | MemoryError):
            raise
        raise ExperimentError("host", f"{path.name} failed to load: {explained(error)}") from error
    finally:
        sys.dont_write_bytecode = wrote_bytecode
    return module


def forget_host() -> None:
    """With the user's other modules that it imported."""
    while _loaded:
        path, _, earlier = _loaded.pop()
        with suppress(ValueError):
            sys.path.remove(str(path.parent))
        for name in sys.modules.keys() - earlier:
            file = getattr(sys.modules.get(name), "__dict__", {}).get("__file__")
            if isinstance(file, str) and file.endswith(".py") and is_users(file):
                del sys.modules[name]
