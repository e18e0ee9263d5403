"""A campaign file: several experiments, each with its own values and axes, run as one round."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from xbench.errors import ExperimentError, suggest
from xbench.experiment.names import RUN_OPTIONS, SWEEP

ENTRIES = "experiments"


@dataclass(frozen=True)
class Member:
    exp: str
    values: dict[str, Any]
    sweep: Any  # None keeps the experiment's own


def read_entries(config: Mapping[str, Any]) -> list[Member]:
    for key in config:
        if key not in (ENTRIES, *RUN_OPTIONS):
            hint = suggest(key, [ENTRIES, *RUN_OPTIONS]) or " Put an experiment's values in its entry."
            raise ExperimentError(key, f"a campaign holds `{ENTRIES}` and run options.{hint}")
    listed = config.get(ENTRIES)
    if not isinstance(listed, list) or not listed:
        raise ExperimentError(ENTRIES, "must list the experiments, each as `- exp: NAME`.")
    entries = []
    for number, item in enumerate(listed):
        values = {str(key): value for key, value in item.items()} if isinstance(item, dict) else {"exp": item}
        if not isinstance(values.get("exp"), str):
            raise ExperimentError(f"{ENTRIES}[{number}]", "needs `exp: NAME`.")
        exp, sweep = values.pop("exp"), values.pop(SWEEP, None)
        entries.append(Member(exp, values, sweep))
    return entries
