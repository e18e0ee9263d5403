"""The axes of a run: the experiment's `sweep`, with the command line's values in place of those of the same key."""

from collections.abc import Mapping, Sequence
from typing import Any

from xbench.config import tree
from xbench.config.axes import Axis, Interval, Sweeping, read_sweep
from xbench.config.overrides import Override, as_override_text
from xbench.config.parameters import is_dynamic, typed_like
from xbench.errors import ExperimentError, UserError, suggest
from xbench.experiment.names import RUN_OPTIONS, SECTIONS, SWEEP, is_parameter


def has_key(config: Mapping[str, Any], key: str) -> bool:
    """Run options and sections need no +, even where no file sets them: their schemas refuse a wrong key."""
    top = key.partition(".")[0]
    return top in (*RUN_OPTIONS, SWEEP) or key in SECTIONS or tree.get(config, key) is not tree.MISSING


def build_axes(
    config: Mapping[str, Any], section: Any, overrides: Sequence[Override], sweeping: Sweeping
) -> tuple[list[Axis], dict[str, Interval]]:
    given: dict[str, Sequence[Any] | Interval] = {o.key: _values(o, config, sweeping) for o in overrides}
    axes = []
    for axis in read_sweep(section, lambda key: tree.get(config, key), lambda key: has_key(config, key)):
        typed = Axis({key: _swept_in_file(key, values, config) for key, values in axis.columns.items()})
        if sweeping is Sweeping.ALL and (kept := typed.only([key for key in axis.columns if key not in given])):
            axes.append(kept)
    axes += [Axis({key: values}) for key, values in given.items() if not isinstance(values, Interval)]
    return axes, {key: values for key, values in given.items() if isinstance(values, Interval)}


def _default(config: Mapping[str, Any], key: str) -> Any:
    """What a value's type must follow; None if it is free."""
    default = tree.get(config, key)
    if default is tree.MISSING:
        return None
    return default if is_parameter(key.partition(".")[0]) or isinstance(default, list) else None


def _swept_in_file(key: str, values: Sequence[Any], config: Mapping[str, Any]) -> list[Any]:
    if not has_key(config, key):
        hint = suggest(key, filter(is_parameter, config)) or " Give it a default at the top level."
        raise ExperimentError(f"{SWEEP}.{key}", f"there is no parameter '{key}'.{hint}")
    typed = []
    for value in values:
        try:
            typed.append(value if value is tree.MISSING else typed_like(value, _default(config, key)))
        except ValueError as wanted:
            raise ExperimentError(f"{SWEEP}.{key}", f"each value must be {wanted}, not {value!r}.") from None
    return typed


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and not is_dynamic(value)


def _values(override: Override, config: Mapping[str, Any], sweeping: Sweeping) -> Sequence[Any] | Interval:
    key, default = override.key, _default(config, override.key)
    values = override.values(wants_text=_is_text(default), keeps_words=_is_text(tree.get(config, key)))
    if isinstance(values, Interval):
        if not isinstance(default, float):
            raise UserError(f"{override}: interval() is for a parameter whose default is a fraction. Use range().")
        return values
    if override.removes or (len(values) == 1 and key.partition(".")[0] in RUN_OPTIONS):
        return values
    if (isinstance(default, list) or key == "grid") and not all(
        isinstance(v, list | dict) or is_dynamic(v) for v in values[:100]
    ):
        form = as_override_text(list(values[:100]))
        raise UserError(f"{override}: {key} is a list. Write it in brackets, quoted for the shell: '{key}={form}'.")
    if len(values) > 1 and sweeping is Sweeping.NONE:
        raise UserError(
            f"{override} gives {len(values):,} values. Add -m to sweep them, or quote a text that holds commas."
        )
    if not is_parameter(key.partition(".")[0]) or (isinstance(values, range) and type(default) in (int, type(None))):
        return values
    if isinstance(values, range) and is_dynamic(default):
        return values
    try:
        return [typed_like(value, default) for value in values]
    except ValueError as wanted:
        raise UserError(f"{override}: {key} must be {wanted}, as its default {as_override_text(default)} is.") from None
