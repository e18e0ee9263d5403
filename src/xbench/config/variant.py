"""One experiment with one choice of config groups: its composed config, and the axes to sweep over it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from xbench.config import sweep, tree
from xbench.config.interpolation import Interpolator
from xbench.config.options import RunOptions
from xbench.config.parameters import is_dynamic
from xbench.config.sweep import Axis, Interval
from xbench.devices.settings import DeviceSettings
from xbench.experiment.definition import Definition
from xbench.experiment.names import RUN_OPTIONS, SECTIONS, SWEEP, is_parameter
from xbench.experiment.validation import validated

REMOVED = "~"  # stands in a row for a key that the command line removed


@dataclass(frozen=True)
class PointConfig:
    """One point's config, with `${...}` resolved but formulas not yet worked out."""

    sections: dict[str, Any]
    parameters: dict[str, Any]
    changed_sections: dict[str, Any]  # by dotted key; these identify the point, as parameters do
    changed_others: dict[str, Any]  # run options, and keys inside parameters
    options: RunOptions
    device: DeviceSettings
    definition: Definition


@dataclass
class Variant:
    exp: str
    file: str  # for messages
    config: dict[str, Any]
    axes: list[Axis] = field(default_factory=list)  # a key with one value is an axis of one step
    intervals: dict[str, Interval] = field(default_factory=dict)
    literal_options: dict[str, Any] = field(default_factory=dict)  # no `${...}` is resolved in these
    groups: dict[str, str] = field(default_factory=dict)
    typed: tuple[str, ...] = ()  # the keys that the command line set

    def __post_init__(self) -> None:
        self._interpolator = Interpolator(self.config)
        self._last: PointConfig | None = None
        self._last_options: dict[str, Any] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_last": None}

    @property
    def keys(self) -> list[str]:
        return [*(key for axis in self.axes for key in axis.columns), *self.intervals]

    @staticmethod
    def is_option(key: str) -> bool:
        return key.partition(".")[0] in RUN_OPTIONS

    def keys_behind(self, *paths: str) -> tuple[str, ...]:
        """The swept keys on which the values at these dotted paths may depend, through formulas or `${...}`.

        It goes by words, so it may name a key too many, which only costs time.
        """
        config = self.raw(self.first_point())
        swept = {key: values for axis in self.axes for key, values in axis.columns.items() if len(axis) > 1}
        direct = [key for key in swept if any(f"{key}.".startswith(f"{p}.") or p.startswith(f"{key}.") for p in paths)]
        pending: list[Any] = [*(tree.get(config, path) for path in paths), *(swept[key] for key in direct)]
        words: set[str] = set()
        while pending:
            value = pending.pop()
            if isinstance(value, list | tuple | dict):
                pending += value.values() if isinstance(value, dict) else value
            elif is_dynamic(value):
                for word in set(re.findall(r"\w+", value)) - words:
                    words.add(word)
                    pending += [config.get(word), tree.get(config, f"let.{word}"), swept.get(word)]
        return tuple(key for key in swept if key in direct or not words.isdisjoint(key.split(".")))

    def points(self) -> Iterator[dict[str, Any]]:
        return sweep.points(self.axes)

    def first_point(self) -> dict[str, Any]:
        return next(self.points()) | {key: interval.low for key, interval in self.intervals.items()}

    def points_over(self, keys: Sequence[str]) -> Iterator[dict[str, Any]]:
        """One point for each combination of just those keys."""
        first = self.first_point()
        axes = [kept for axis in self.axes if (kept := axis.only(keys))]
        return (first | some for some in sweep.points(axes))

    def raw(self, point: Mapping[str, Any]) -> dict[str, Any]:
        config = self.config
        for key, value in point.items():
            config = tree.with_value(config, key, value)
        return config

    def at(self, point: Mapping[str, Any]) -> PointConfig:
        config = self._resolved(point)
        sections = {key: config[key] for key in SECTIONS if key in config}
        parameters = {key: value for key, value in config.items() if is_parameter(key)}
        given = {key: config[key] for key in RUN_OPTIONS if key in config and key not in ("exp", "campaign")}

        last = self._last
        if last and given == self._last_options:
            options, device = last.options, last.device
        else:
            options = self._options(config)
            device = validated(DeviceSettings, given.get("device") or {}, "device")
            if device.path:
                device = device.model_copy(update={"path": str(Path(device.path).expanduser().absolute())})
        definition = (
            last.definition
            if last and last.definition.describes(sections, parameters)
            else Definition(sections, parameters)
        )

        changed: dict[bool, dict[str, Any]] = {True: {}, False: {}}
        for key in point:
            if not is_parameter(top := key.partition(".")[0]) or top != key:
                value = tree.get(config, key)
                changed[top in SECTIONS][key] = REMOVED if value is tree.MISSING else value
        self._last = PointConfig(sections, parameters, changed[True], changed[False], options, device, definition)
        self._last_options = given
        return self._last

    def options(self) -> RunOptions:
        """Those of the first point."""
        return self._options(self._resolved(self.first_point()))

    def _resolved(self, point: Mapping[str, Any]) -> dict[str, Any]:
        return self._with_literals(self._interpolator.resolve(self.raw(point)))

    @staticmethod
    def _options(config: Mapping[str, Any]) -> RunOptions:
        return validated(RunOptions, {key: config[key] for key in RunOptions.model_fields if key in config})

    def as_config(self, resolve: bool) -> dict[str, Any]:
        """For the user to read: single values in place, and the axes under `sweep`."""
        config = self.raw({key: value for axis in self.axes if len(axis) == 1 for key, value in axis[0].items()})
        config = self._with_literals(self._interpolator.resolve(config) if resolve else config)
        axes = [{key: list(values) for key, values in axis.columns.items()} for axis in self.axes if len(axis) > 1]
        swept = {"_".join(axis): axis if len(axis) > 1 else next(iter(axis.values())) for axis in axes}
        return config | ({SWEEP: swept} if swept else {})

    def _with_literals(self, config: dict[str, Any]) -> dict[str, Any]:
        for key, value in self.literal_options.items():
            config = tree.with_value(config, key, value)
        return config

    def stored_yaml(self) -> bytes:
        """What a round holds of the experiment's files: no comments, `sweep` or parameters."""
        sections = {key: self.config[key] for key in SECTIONS if key in self.config}
        return yaml.safe_dump(
            sections, sort_keys=False, allow_unicode=True, default_flow_style=None, width=110
        ).encode()
