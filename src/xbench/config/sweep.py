"""One experiment with one choice of config groups: its composed config, and the axes to sweep over it."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from xbench.config import axes, tree
from xbench.config.axes import Axis, Interval
from xbench.config.interpolation import Interpolator
from xbench.config.options import RunOptions
from xbench.config.overrides import TAKEN_AS_TYPED
from xbench.config.parameters import is_dynamic
from xbench.config.point import Point, Script, Tests
from xbench.devices.settings import DeviceSettings
from xbench.experiment.names import RUN_OPTIONS, SECTIONS, SWEEP, is_parameter
from xbench.experiment.schema.validation import validated

REMOVED = "~"  # stands in a row for a key that the command line removed


@dataclass
class Sweep:
    exp: str
    file: str  # for messages
    config: dict[str, Any]
    axes: list[Axis] = field(default_factory=list)  # a key with one value is an axis of one step
    intervals: dict[str, Interval] = field(default_factory=dict)
    literal_options: dict[str, Any] = field(default_factory=dict)  # no `${...}` is resolved in these
    groups: dict[str, str] = field(default_factory=dict)
    typed: tuple[str, ...] = ()  # the keys that the command line set
    environment: Mapping[str, str | None] = field(default_factory=dict)  # what `${oc.env:...}` sees, where it differs
    work: Script | Tests | None = None  # in place of the config's sections

    def __post_init__(self) -> None:
        self._interpolator = Interpolator(self.config, self.environment)
        self._reads_environment = "oc.env" in repr((self.config, self.axes))
        self._last_options: tuple[dict[str, Any], RunOptions, DeviceSettings] | None = None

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
        config = self.raw(self.first_values())
        swept = {key: values for axis in self.axes for key, values in axis.columns.items() if len(axis) > 1}
        direct = [key for key in swept if any(f"{key}.".startswith(f"{p}.") or p.startswith(f"{key}.") for p in paths)]
        words = _words_behind(
            [*(tree.get(config, path) for path in paths), *(swept[key] for key in direct)], config, swept
        )
        return tuple(key for key in swept if key in direct or not words.isdisjoint(key.split(".")))

    def all_values(self) -> Iterator[dict[str, Any]]:
        """What the sweep sets at each of its points, by dotted key."""
        return axes.combinations(self.axes)

    def first_values(self) -> dict[str, Any]:
        return next(self.all_values()) | {key: interval.low for key, interval in self.intervals.items()}

    def values_over(self, keys: Sequence[str]) -> Iterator[dict[str, Any]]:
        """One point's for each combination of just those keys."""
        first = self.first_values()
        kept = [own for axis in self.axes if (own := axis.only(keys))]
        return (first | some for some in axes.combinations(kept))

    def raw(self, values: Mapping[str, Any]) -> dict[str, Any]:
        config = self.config
        for key, value in values.items():
            config = tree.with_value(config, key, value)
        return config

    def first(self) -> Point:
        return self.at(self.first_values())

    def at(self, values: Mapping[str, Any]) -> Point:
        config = self._resolved(values)
        sections = {key: config[key] for key in SECTIONS if key in config}
        parameters = {key: value for key, value in config.items() if is_parameter(key)}
        changed_sections: dict[str, Any] = {}
        changed_others: dict[str, Any] = {}
        for key in values:
            if not is_parameter(top := key.partition(".")[0]) or top != key:
                value = tree.get(config, key)
                (changed_sections if top in SECTIONS else changed_others)[key] = (
                    REMOVED if value is tree.MISSING else value
                )
        if isinstance(self.work, Script):
            parameters["args"] = shlex.join(self.work.args)
        given = sections, parameters, changed_sections, changed_others
        secret = self._from_environment(values, [*parameters, *changed_sections, *TAKEN_AS_TYPED])
        return Point(self.exp, self.file, values, *given, *self._options(config), self.work, secret)

    def options(self) -> RunOptions:
        """Those of the first point."""
        return self._options(self._resolved(self.first_values()))[0]

    def as_config(self, resolve: bool) -> dict[str, Any]:
        """For the user to read: single values in place, and the axes under `sweep`."""
        config = self.raw({key: value for axis in self.axes if len(axis) == 1 for key, value in axis[0].items()})
        config = self._with_literals(self._interpolator.resolve(config) if resolve else config)
        listed = [{key: list(values) for key, values in axis.columns.items()} for axis in self.axes if len(axis) > 1]
        swept = {"_".join(axis): axis if len(axis) > 1 else next(iter(axis.values())) for axis in listed}
        return config | ({SWEEP: swept} if swept else {})

    def _from_environment(self, values: Mapping[str, Any], keys: Sequence[str]) -> tuple[str, ...]:
        if not self._reads_environment:
            return ()
        config = self.raw(values)
        return tuple(key for key in keys if {"oc", "env"} <= _words_behind([tree.get(config, key)], config, {}))

    def _resolved(self, values: Mapping[str, Any]) -> dict[str, Any]:
        return self._with_literals(self._interpolator.resolve(self.raw(values)))

    def _options(self, config: Mapping[str, Any]) -> tuple[RunOptions, DeviceSettings]:
        given = {key: config[key] for key in (*RunOptions.model_fields, "device") if key in config}
        if self._last_options is None or self._last_options[0] != given:
            options = validated(RunOptions, {key: value for key, value in given.items() if key != "device"})
            device = validated(DeviceSettings, given.get("device") or {}, "device").with_absolute_paths()
            self._last_options = given, options, device
        return self._last_options[1:]

    def _with_literals(self, config: dict[str, Any]) -> dict[str, Any]:
        for key, value in self.literal_options.items():
            config = tree.with_value(config, key, value)
        return config


def _words_behind(pending: list[Any], config: Mapping[str, Any], swept: Mapping[str, Any]) -> set[str]:
    """Those of the values' formulas and `${...}`, and of the keys that they name in turn."""
    words: set[str] = set()
    while pending:
        value = pending.pop()
        if isinstance(value, list | tuple | dict):
            pending += value.values() if isinstance(value, dict) else value
        elif is_dynamic(value):
            for word in set(re.findall(r"\w+", value)) - words:
                words.add(word)
                pending += [config.get(word), tree.get(config, f"let.{word}"), swept.get(word)]
    return words
