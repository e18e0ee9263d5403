"""Keys that a user set and nothing reads."""

import difflib
import re
from collections.abc import Iterator, Mapping
from typing import Any

from xbench.config import tree
from xbench.config.sweep import Sweep
from xbench.errors import ExperimentError, suggest
from xbench.experiment.formulas import is_formula, parse
from xbench.experiment.names import RUN_OPTIONS, SECTIONS, SWEEP, is_parameter

# How alike an unread parameter and a reserved key must be to count as a misspelling: `semaphore`, but not `cols`.
MISSPELLING_SIMILARITY = 0.85
# The same for a warning, against the parameters that are read.
SLIP_SIMILARITY = 0.75


def check_parameters_are_meant(config: Mapping[str, Any]) -> None:
    """Any unknown top-level key is a parameter, so a misspelt section would otherwise pass in silence."""
    read, reserved = set(_names_read(dict(config))), [*SECTIONS, SWEEP, *RUN_OPTIONS]
    for name, value in config.items():
        if not is_parameter(name) or name in read:
            continue
        if isinstance(value, dict) or difflib.get_close_matches(name.lower(), reserved, cutoff=MISSPELLING_SIMILARITY):
            hint = suggest(name, reserved) or f" The sections are {', '.join([*SECTIONS, SWEEP])}."
            raise ExperimentError(name, f"this is no section, and no formula reads it as a parameter.{hint}")


def unread_keys(sweep: Sweep) -> Iterator[str]:
    """A warning for each parameter or `let` entry that the run sets to no effect. It may be only a label."""
    config = sweep.raw(sweep.first_values())
    swept = [values for axis in sweep.axes for values in axis.columns.values() if isinstance(values, list | tuple)]
    read = set(_names_read([config, *(list(values[:100]) for values in swept)]))
    known = read & {*config, *(config.get("let") or ())}
    for name in config.keys() - read - set(sweep.keys):
        # A file that inherits, and misspells the parameter that it means to change.
        if is_parameter(name) and difflib.get_close_matches(name, known, cutoff=SLIP_SIMILARITY):
            yield f"Nothing in {sweep.file} reads {name}.{suggest(name, known)}"
    for key in sweep.keys:
        top, _, rest = key.partition(".")
        name = rest.partition(".")[0] if top == "let" else top
        if name and name not in read and (top == "let" or is_parameter(top)):
            yield f"Nothing in {sweep.file} reads {name}, so it only labels the rows.{suggest(name, known)}"


def _names_read(value: Any) -> Iterator[str]:
    for path, text in tree.texts(value):
        if "${" in text:
            yield from re.findall(r"\w+", text) if is_formula(text) else re.findall(r"\$\{[^}\w]*(?:let\.)?(\w+)", text)
        elif is_formula(text):
            yield from parse(text, tree.spelt(path)).names
