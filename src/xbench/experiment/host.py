"""An experiment's host file, loaded from a snapshot."""

import importlib.util
import sys
from functools import lru_cache
from pathlib import Path
from types import ModuleType

from xbench.errors import ExperimentError, PointFailure
from xbench.experiment.formulas.scope import explained


@lru_cache(maxsize=16)
def load_host(path: Path) -> ModuleType:
    """Modules beside the file can be imported at its top. They are forgotten after, as another snapshot has its own."""
    spec = importlib.util.spec_from_file_location("xb_host", path)
    if spec is None or spec.loader is None:
        raise ExperimentError("host", f"{path.name} is not a .py file.")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    before = set(sys.modules)
    wrote_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    sys.path.insert(0, str(path.parent))
    try:
        spec.loader.exec_module(module)
    except PointFailure:
        raise
    except (Exception, SystemExit) as error:
        raise ExperimentError("host", f"{path.name} failed to load: {explained(error)}") from None
    finally:
        sys.path.remove(str(path.parent))
        sys.dont_write_bytecode = wrote_bytecode
        for name in set(sys.modules) - before:
            if Path(vars(sys.modules[name]).get("__file__") or "").is_relative_to(path.parent):
                del sys.modules[name]
    return module
