"""The command that runs one point again, whatever has become of the files' defaults."""

from collections.abc import Iterator, Sequence
from typing import Any

from xbench.config import tree
from xbench.config.options import RunOptions
from xbench.config.overrides import TAKEN_AS_TYPED, as_override_text
from xbench.config.point import Point, Script, Tests
from xbench.config.sweep import REMOVED, Sweep
from xbench.devices.settings import DeviceSettings
from xbench.paths import shown

# Which chip or worker took a point, and how it is revived, make no difference to its result.
_SETTINGS_WITHOUT_EFFECT = {"kind", "id", "workers", "threads", "reset", "reset_timeout", "max_resets"}
_OPTIONS_WITH_EFFECT = {"verify", "time", "reps", "prof", "timeout", "preflight"}
_EXTRAS_WITHOUT_EFFECT = {"budget", "fail_fast"}


def options_with_effect(options: RunOptions, settings: DeviceSettings) -> dict[str, Any]:
    """Those that differ from their defaults, by dotted key."""
    device = settings.model_dump(mode="json", exclude=_SETTINGS_WITHOUT_EFFECT, exclude_defaults=True)
    extras = options.run.model_dump(mode="json", exclude=_EXTRAS_WITHOUT_EFFECT, exclude_defaults=True)
    return (
        options.model_dump(mode="json", include=_OPTIONS_WITH_EFFECT, exclude_defaults=True)
        | {f"run.{key}": value for key, value in extras.items()}
        | {f"device.{key}": value for key, value in device.items()}
    )


def command_of(sweep: Sweep, point: Point, settings: DeviceSettings, flags: Sequence[str]) -> list[str]:
    """`flags` find the workspace. The command of tests lacks the test, which only pytest's process knows."""
    groups = [f"{group}={name}" for group, name in sweep.groups.items() if group not in ("exp", "device", "launcher")]
    options: dict[str, Any] = {"device": settings.kind} | (
        {"device.chip": settings.chip} if settings.kind == "emu" else {}
    )
    options |= {"seed": point.options.seed} | options_with_effect(point.options, settings)
    options |= {"outputs": point.options.outputs} if point.options.outputs != "outputs" else {}
    words = [f"{key}={value if key in TAKEN_AS_TYPED else as_override_text(value)}" for key, value in options.items()]
    if isinstance(point.work, Tests):
        return ["pytest", "--xbench", *(f"--xbench-set={word}" for word in (*groups, *words))]
    if isinstance(point.work, Script):
        own = ["--", *point.work.args] if point.work.args else []
        return ["xbench", "script", shown(point.work.path), *groups, *words, *flags, *own]
    return ["xbench", f"+exp={point.exp}", *groups, *_values(sweep, point), *words, *flags]


def _values(sweep: Sweep, point: Point) -> Iterator[str]:
    for key, value in (point.parameters | point.changed_sections).items():
        if key in point.changed_sections and value == REMOVED:
            yield f"~{key}"
        else:
            yield f"{'+' * (tree.get(sweep.config, key) is tree.MISSING)}{key}={as_override_text(value)}"
    yield from (f"~{key}" for key, value in point.values.items() if value is tree.MISSING and key in sweep.config)
