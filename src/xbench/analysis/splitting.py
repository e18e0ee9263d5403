"""`--by`: one round's rows as two sides, by the value of a parameter or of a fact about the device."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from xbench.analysis.results import parameters, typed, untyped
from xbench.analysis.rows import StoredRow
from xbench.analysis.selection import DEVICE_PREFERENCE, setup_of
from xbench.analysis.text import listing, show
from xbench.analysis.totals import PROGRAM, REGION
from xbench.errors import UserError, suggest
from xbench.terminal import counted


class DeviceKey(NamedTuple):
    field: str  # of a Setup
    implies: tuple[str, ...]  # the other fields that may differ along with it


_DEVICE = DeviceKey("device", ("dispatch", "model", "instruments"))
DEVICE_KEYS = {
    "device": _DEVICE,
    "device.kind": _DEVICE,
    "device.chip": DeviceKey("chip", ("arch", "grid", "dispatch")),
    "device.arch": DeviceKey("arch", ("chip", "grid", "dispatch")),
    "device.dispatch": DeviceKey("dispatch", ("grid",)),
}
_ABSENT = object()


class NoSuchValues(UserError):
    """This round lacks the two values. An earlier one may have them."""


def split_by(rows: Sequence[StoredRow], name: str, a: Any, b: Any, where: str) -> dict[str, list[StoredRow]]:
    """The two sides' rows, under names such as "reader=v1". `a` and `b` may be None if there are just two values."""
    groups: dict[Any, list[StoredRow]] = {}
    values = {}
    for row in rows:
        if (value := _value(row, name)) is not _ABSENT:
            values[typed(value)] = value
            groups.setdefault(typed(value), []).append(row)
    if not values and name == REGION:
        raise NoSuchValues(f"{where} has no regions. A script starts one with tracy.signpost(NAME).")
    if not values:
        known = {known for row in rows for known in parameters(row.xb_params)[0]}
        raise NoSuchValues(f"{where} has no parameter '{name}'.{suggest(name, [*known, *DEVICE_KEYS])}")
    if a is not None:
        chosen = [_find(given, values) for given in (a, b)]
    elif DEVICE_KEYS.get(name) is _DEVICE:  # the card first, so that the ratio is modelled over measured
        chosen = [device for device in DEVICE_PREFERENCE if device in values][:2]
    else:
        chosen = list(values)
    if len(chosen) != 2 or not all(key in values for key in chosen):
        shown = listing([show(value) for value in values.values()])
        problem = f"{where} has {counted(len(values), 'value')} of '{name}': {shown}. Name two that it has."
        raise UserError(problem) if len(chosen) > 2 else NoSuchValues(problem)
    if chosen[0] == chosen[1]:
        raise UserError(f"Both values of '{name}' are {show(values[chosen[0]])}.")
    labels = [show(values[key]) for key in chosen]
    if labels[0] == labels[1]:  # such as 1 and "1"
        labels = [json.dumps(values[key]) for key in chosen]
    return {f"{name.removeprefix('xb_')}={label}": groups[key] for label, key in zip(labels, chosen, strict=True)}


def rows_with(rows: Sequence[StoredRow], name: str, given: Any, where: str) -> list[StoredRow]:
    """Those in which a parameter has this value."""
    held = [(row, value) for row in rows if (value := parameters(row.xb_params)[0].get(name, _ABSENT)) is not _ABSENT]
    if not (values := {typed(value): value for _, value in held}):
        known = {known for row in rows for known in parameters(row.xb_params)[0]}
        raise UserError(f"{where} has no parameter '{name}'.{suggest(name, known)}")
    if (key := _find(given, values)) is _ABSENT:
        raise UserError(
            f"{where} has no point with {name}={show(given)}, only {listing([*map(show, values.values())])}."
        )
    return [row for row, value in held if typed(value) == key]


def _value(row: StoredRow, name: str) -> Any:
    if name in DEVICE_KEYS:
        return getattr(setup_of(row), DEVICE_KEYS[name].field) or _ABSENT
    if name == REGION:
        return row.xb_region or _ABSENT
    return _ABSENT if row.is_total and name == PROGRAM else parameters(row.xb_params)[0].get(name, _ABSENT)


def _find(given: Any, values: dict[Any, Any]) -> Any:
    """The key of a value that may have been typed as text: v1, 0x4000, true, [A,B]."""
    if typed(given) in values:
        return typed(given)
    if isinstance(given, str):
        for key, value in values.items():
            if given.replace(", ", ",") in (show(value), show(value).replace('"', "")):
                return key
        with suppress(ValueError):
            given = int(given, 0) if given.lower().startswith("0x") else json.loads(given.lower())
    return next((key for key, value in values.items() if untyped(value) == untyped(given)), _ABSENT)
