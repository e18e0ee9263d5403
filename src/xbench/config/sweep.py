"""One experiment with one choice of config groups: its composed config, and the axes to sweep over it."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from xbench.config import axes, tree
from xbench.config.axes import Axis, Interval
from xbench.config.interpolation import Interpolator
from xbench.config.options import RunOptions
from xbench.config.overrides import as_override_text
from xbench.config.parameters import is_dynamic
from xbench.config.point import Point
from xbench.devices.settings import DeviceSettings
from xbench.experiment.names import RUN_OPTIONS, SWEEP, is_parameter, sections_of
from xbench.experiment.schema.validation import validated

REMOVED = "~"  # stands in a row for a key that the command line removed
# These say how a run is carried out or filed, and not what a point is.
_NOT_OF_A_POINT = ("note", "round", "outputs", "resume", "launcher", "search", "device.workers", "run.fail_fast")


class Sources(NamedTuple):
    snapshot: Path
    headers: str  # a digest of the files of tt-metal that the kernels include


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
    # These are set when it joins a round.
    round: str = ""
    git_commit: str | None = None
    flags: tuple[str, ...] | None = None  # what a command needs besides its overrides; None if there is no command
    roots: tuple[Path, ...] = ()  # the workspaces
    file_keys: tuple[str, ...] = ()  # the swept keys that choose files
    sources: Mapping[str, Sources] = field(default_factory=dict)  # by `choice`

    def __post_init__(self) -> None:
        self._interpolator = Interpolator(self.config, self.environment)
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

    def at(self, values: Mapping[str, Any], index: int = 0) -> Point:
        config = self._resolved(values)
        names = sections_of(config)
        sections = {key: config[key] for key in names if key in config}
        parameters = {key: value for key, value in config.items() if is_parameter(key, names)}
        changed_sections: dict[str, Any] = {}
        changed_others: dict[str, Any] = {}
        for key in values:
            if not is_parameter(top := key.partition(".")[0], names) or top != key:
                value = tree.get(config, key)
                (changed_sections if top in names else changed_others)[key] = (
                    REMOVED if value is tree.MISSING else value
                )
        options, device = self._options(config)
        point = Point(
            self.exp, self.file, values, sections, parameters, changed_sections, changed_others, options, device
        )
        if not self.sources:
            return point
        snapshot, headers = self.sources[self.choice(values)]
        command = None if self.flags is None else shlex.join(["xbench", *self.words(values), *self.flags])
        return replace(
            point,
            index=index,
            round=self.round,
            git_commit=self.git_commit,
            snapshot=snapshot,
            roots=self.roots,
            headers=headers,
            command=command,
        )

    def choice(self, values: Mapping[str, Any]) -> str:
        """Points with the same choice are built from the same files."""
        return repr([values[key] for key in self.file_keys])

    def words(self, values: Mapping[str, Any]) -> list[str]:
        """The overrides that run the point with these values, and no other."""
        words = [f"+exp={self.exp}", *(f"{group}={name}" for group, name in self.groups.items() if group != "exp")]
        words += [f"{key}={text}" for key, text in self.literal_options.items()]
        for key, value in values.items():
            prefix = "+" if tree.get(self.config, key) is tree.MISSING and not self.is_option(key) else ""
            words.append(f"~{key}" if value is tree.MISSING else f"{prefix}{key}={as_override_text(value)}")
        return [
            word for word in words if not word.startswith(tuple(f"{k}{end}" for k in _NOT_OF_A_POINT for end in "=."))
        ]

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
