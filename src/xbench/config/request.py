"""From a command line to the sweeps that it asks for."""

import itertools
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from xbench.config import axes, tree
from xbench.config.axes import Sweeping
from xbench.config.campaign import ENTRIES, read_entries
from xbench.config.composition import compose
from xbench.config.given_axes import build_axes, has_key
from xbench.config.overrides import TAKEN_AS_TYPED, Override
from xbench.config.sweep import Sweep
from xbench.config.workspace import Workspace
from xbench.errors import ExperimentError, UserError, suggest
from xbench.experiment.names import RUN_OPTIONS, SWEEP, is_parameter
from xbench.paths import shown

# One run has one of each.
UNSWEEPABLE = ("resume", "launcher", "search", "run.fail_fast", "round", "note", "outputs")


@contextmanager
def in_file(file: str, typed: Sequence[str] = ()) -> Iterator[None]:
    """Blames the file for a mistake, unless it is at a key that was typed."""
    try:
        yield
    except ExperimentError as error:
        was_typed = any(f"{error.where}.".startswith(f"{key}.") for key in typed)
        raise UserError(f"{'on the command line' if was_typed else file}: {error}") from None


def find_sweeps(workspace: Workspace, overrides: Sequence[Override], sweeping: Sweeping) -> list[Sweep]:
    choices, others = split_groups(workspace, overrides)
    if "exp" in choices and "campaign" in choices:
        raise UserError("Give +exp= or +campaign=, not both.")
    if "exp" not in choices and "campaign" not in choices:
        raise UserError("Name an experiment, as in `xbench +exp=NAME`. `xbench list` shows them.")
    if "campaign" in choices or any(o.key == "search.metric" for o in others):
        sweeping = Sweeping.ALL
    multirun = sweeping is not Sweeping.NONE
    for group, names in choices.items():
        if len(names) > 1 and (not multirun or group in (*UNSWEEPABLE, "campaign")):
            advice = "A run has only one." if multirun else "Add -m to run them all."
            raise UserError(f"{group}={','.join(names)} names several. {advice}")

    composed: list[tuple[dict[str, str], dict[str, Any], list[Override]]] = []
    for chosen in itertools.product(*choices.values()):
        groups = dict(zip(choices, chosen, strict=True))
        if "campaign" in groups:
            composed += _campaign(workspace, groups)
        else:
            composed.append((groups, compose(workspace, groups), []))

    for override in others:
        if not override.adds and not any(has_key(config, override.key) for _, config, _ in composed):
            raise unknown_key(override, [config for _, config, _ in composed])
    sweeps = []
    for groups, config, own in composed:
        given = [o for o in others if o.adds or has_key(config, o.key)]
        file = shown(workspace.options("exp")[groups["exp"]])
        with in_file(file):
            sweeps.append(build_sweep(groups, file, config, [*own, *given], sweeping))
    if not any(tree.get(v.config, "search.metric") not in (None, tree.MISSING) for v in sweeps):
        _check_is_a_sweep(sweeps)
    return sweeps


def without_experiment(workspace: Workspace, overrides: Sequence[Override]) -> Sweep:
    """The run options alone."""
    choices, others = split_groups(workspace, overrides)
    for group, names in choices.items():
        if len(names) > 1 or group in ("exp", "campaign"):
            raise UserError(f"{group}={','.join(names)}: only run options can be given here, with one value each.")
    groups = {group: names[0] for group, names in choices.items()}
    config = compose(workspace, groups)
    for override in others:
        if not Sweep.is_option(override.key):
            raise unknown_key(override, [config])
    return build_sweep(groups, "conf/config.yaml", config, others, Sweeping.NONE)


def split_groups(workspace: Workspace, overrides: Sequence[Override]) -> tuple[dict[str, list[str]], list[Override]]:
    """The config groups' chosen names, and the other overrides."""
    choices, others = {}, []
    for override in overrides:
        group = override.key.partition("@")[0]
        if group in ("exp", "campaign") or workspace.is_group(group):
            names = override.values(wants_text=True, options=list(workspace.options(group)))
            if override.removes or isinstance(names, axes.Interval):
                raise UserError(f"{override}: choose a file of conf/{group}/ by its name.")
            choices[override.key] = [str(name).removesuffix(".yaml") for name in names]
        else:
            others.append(override)
    return choices, others


def build_sweep(
    groups: Mapping[str, str], file: str, config: dict[str, Any], overrides: Sequence[Override], sweeping: Sweeping
) -> Sweep:
    config = config | {"exp": groups.get("exp")}
    literal, swept = {}, []
    for override in overrides:
        top = override.key.partition(".")[0]
        if override.key in TAKEN_AS_TYPED and not override.removes:
            literal[override.key] = override.values()[0]  # type: ignore[index]
        elif top == SWEEP or top in UNSWEEPABLE or override.key in UNSWEEPABLE:
            config = tree.with_value(config, override.key, _single(override))
        else:
            swept.append(override)
    section = config.pop(SWEEP, None) or {}
    if tree.get(config, "search.metric") not in (None, tree.MISSING):
        sweeping = Sweeping.ALL
    if sweeping is not Sweeping.ALL and (idle := [o.key for o in overrides if o.key.partition(".")[0] == SWEEP]):
        warnings.warn(f"{idle[0]} has no effect without -m.", stacklevel=1)
    own_axes, intervals = build_axes(config, section, swept, sweeping)
    typed = tuple(override.key for override in overrides if override.text is not None)
    return Sweep(groups.get("exp", ""), file, config, own_axes, intervals, literal, dict(groups), typed)


def unknown_key(override: Override, configs: Sequence[Mapping[str, Any]]) -> UserError:
    parent, _, name = override.key.rpartition(".")
    while parent and all(tree.get(config, parent) is tree.MISSING for config in configs):
        parent, _, name = parent.rpartition(".")
    nodes = [tree.get(config, parent) if parent else config for config in configs]
    known = list(dict.fromkeys(str(key) for node in nodes if isinstance(node, dict) for key in node))
    if parent:
        hint = suggest(name, known) or f" To add it, write +{override}."
        return UserError(f"{override}: {parent} has no key '{name}'.{hint}")
    listing = f" The parameters are: {', '.join(filter(is_parameter, known)) or 'none'}."
    return UserError(
        f"{override}: there is no parameter or option '{name}'.{suggest(name, [*known, *RUN_OPTIONS]) or listing}"
    )


def _single(override: Override) -> Any:
    values = override.values()
    if isinstance(values, axes.Interval) or len(values) != 1:
        advice = f"Write {override.key}=[{override.text}]." if override.key.startswith(SWEEP) else "A run has only one."
        raise UserError(f"{override} gives several values. {advice}")
    return values[0]


def _campaign(
    workspace: Workspace, groups: Mapping[str, str]
) -> Iterator[tuple[dict[str, str], dict[str, Any], list[Override]]]:
    campaign = compose(workspace, groups)
    file = shown(workspace.options("campaign")[groups["campaign"]])
    shared = {group: name for group, name in groups.items() if group != "campaign"}
    plain = compose(workspace, shared)
    with in_file(file):
        entries = read_entries(campaign)
    options = {key: value for key, value in campaign.items() if key != ENTRIES and value != plain.get(key)}
    for number, entry in enumerate(entries):
        try:
            config = compose(workspace, shared | {"exp": entry.exp}) | options
            own = [
                Override(key.lstrip("+"), None, value, adds=key.startswith("+")) for key, value in entry.values.items()
            ]
            for override in own:
                if not override.adds and not has_key(config, override.key):
                    raise unknown_key(override, [config])
            if entry.sweep is not None:
                config[SWEEP] = entry.sweep
                build_axes(config, entry.sweep, own, Sweeping.ALL)
        except UserError as error:
            raise UserError(f"{file}: {ENTRIES}[{number}]: {error}") from None
        yield shared | {"exp": entry.exp}, config, own


def _check_is_a_sweep(sweeps: Sequence[Sweep]) -> None:
    for sweep in sweeps:
        for key in sweep.intervals:
            raise UserError(
                f"{key}=interval(...) has endless values, so it needs search=METRIC. To sweep, use range()."
            )
    if (count := sum(axes.count_points(sweep.axes) for sweep in sweeps)) > axes.MAX_POINTS:
        raise axes.too_many(count)
