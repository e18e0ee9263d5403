"""Running an experiment from Python."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd


def run(exp: str, /, *overrides: str, workspace: str | os.PathLike[str] | None = None, **values: Any) -> pd.DataFrame:
    """Runs an experiment, stores its rows and returns them.

        xbench.run("bcast2", "sb=16384,49152", noc=1, note="writer side")

    `overrides` are words of the command line, and so may `exp` be: "+campaign=nightly". A word with several values
    sweeps them; "-m" also sweeps the experiment's own axes. `values` give parameters and run options one value each.
    `workspace` is the folder that holds conf/ and kernels/, by default the current one.

    A point that fails is a row with its status. Bad input, or a device that cannot be used, raises an exception.
    """
    from xbench.config.axes import Sweeping
    from xbench.config.overrides import Override, parse_override
    from xbench.config.request import find_sweeps
    from xbench.config.workspace import Workspace
    from xbench.experiment.schema.values import plain
    from xbench.results.store import load
    from xbench.runner.session import run_sweeps

    words = [exp if "=" in exp else f"+exp={exp}", *overrides]
    given = [parse_override(word) for word in words if word not in ("-m", "--multirun")]
    for key, value in values.items():
        value = os.fspath(value) if isinstance(value, os.PathLike) else plain(value)
        given.append(Override("search.metric" if key == "search" else key, None, value))
    found = Workspace.find(None if workspace is None else os.fspath(workspace))
    sweeping = Sweeping.ALL if len(given) - len(values) < len(words) else Sweeping.GIVEN
    tally = run_sweeps(found, find_sweeps(found, given, sweeping))
    return load(tally.outputs, run_id=tally.run_id).sort_values("xb_index", kind="stable", ignore_index=True)
