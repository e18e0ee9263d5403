"""Running an experiment's checks on one launch."""

from functools import partial
from typing import Any

import numpy as np

from xbench.errors import ExperimentError, Mismatch
from xbench.experiment.planning.launch import Launch
from xbench.experiment.schema import values
from xbench.experiment.verifying.comparison import Criteria, compare
from xbench.experiment.verifying.parts import read_part
from xbench.experiment.verifying.unwritten import Pair, Relaunch, Unwritten
from xbench.hardware.arrays import as_bits, as_numpy, is_float, poison
from xbench.hardware.tensors import TensorSpec

_LIMITS = {"atol": values.tolerance, "rtol": values.tolerance, "ulp": values.tolerance, "pcc": values.correlation}


def run_checks(launch: Launch, relaunch: Relaunch) -> list[str]:
    """The names of the checks that ran. Raises Mismatch with every one that failed, and their arrays."""
    scope, sections = launch.scope, launch.plan.sections
    # Before any check, which may launch again.
    trampled = {
        f"{name}.guard": "; ".join(filter(None, (_trampled(launch, guard) for guard in pair))) or None
        for name, pair in launch.plan.guards.items()
    }
    failures: dict[str, str | None] = {}
    arrays: dict[str, Pair] = {}
    unwritten = Unwritten(launch, relaunch)
    for name, check in sections.checks.items():
        if scope.read(check.when, f"checks.{name}.when", values.truth):
            pair = _read_pair(name, launch)
            if failure := _failure(name, launch, pair, unwritten):
                arrays[name] = pair
            failures[name] = failure
    for name, tensor in launch.tensors.items():
        if scope.read(sections.tensors[name].unchanged, f"tensors.{name}.unchanged", values.truth):
            difference = compare(as_bits(tensor.data), as_bits(tensor.initial), Criteria()) if tensor.changed else None
            failures[f"{name}.unchanged"] = difference.message if difference else None
            if difference:
                arrays[f"{name}.unchanged"] = tensor.data, tensor.initial
    failures |= trampled
    if messages := [f"check '{name}': {message}" for name, message in failures.items() if message]:
        raise Mismatch("\n".join(messages), arrays)
    return list(failures)


def compared_values(launch: Launch) -> dict[str, np.ndarray]:
    """By check, the values of `actual` that it compares."""
    compared = {}
    for name, check in launch.plan.sections.checks.items():
        if launch.scope.read(check.when, f"checks.{name}.when", values.truth):
            actual = launch.scope.read(check.actual, f"checks.{name}.actual", _numbers)
            part = _read_part(name, launch, actual.shape)
            compared[name] = actual if part is None else actual[part]
    return compared


def _read_part(name: str, launch: Launch, shape: tuple[int, ...]) -> np.ndarray | None:
    part = launch.plan.sections.checks[name].part
    return None if part is None else launch.scope.read(part, f"checks.{name}.part", lambda p: read_part(p, shape))


def _read_pair(name: str, launch: Launch) -> Pair:
    check, where = launch.plan.sections.checks[name], f"checks.{name}"
    actual = launch.scope.read(check.actual, f"{where}.actual", _numbers)
    expect = launch.scope.read(check.expect, f"{where}.expect", _numbers)
    try:
        return actual, np.broadcast_to(expect, actual.shape)
    except ValueError:
        return actual, expect


def _failure(name: str, launch: Launch, pair: Pair, unwritten: Unwritten) -> str | None:
    check, where, scope = launch.plan.sections.checks[name], f"checks.{name}", launch.scope
    actual, expect = pair
    if actual.shape != expect.shape:
        return f"the shapes differ: got {list(actual.shape)}, expected {list(expect.shape)}"
    part = _read_part(name, launch, actual.shape)
    if actual.size == 0 or (part is not None and not part.any()):
        return "there are no values to compare; give the check a `when` if that can be right"
    given = {key: scope.evaluate(getattr(check, key), f"{where}.{key}") for key in _LIMITS}
    criteria = Criteria(
        **{key: scope.read(v, f"{where}.{key}", _LIMITS[key]) for key, v in given.items() if v is not None}
    )
    by_actual, by_expect = map(launch.plan.definition.reached_by, (check.actual, check.expect))
    expects_initial = any(launch.tensors[own].is_output for own in by_actual & by_expect & launch.tensors.keys())
    poisoned = unwritten.within(pair, by_actual | by_expect, expects_initial, partial(_read_pair, name))
    difference = compare(actual, expect, criteria, part, poisoned)
    if difference is None:
        return None
    if check.explain is None:
        return difference.message
    try:
        inner = scope.within({"actual": actual, "expect": expect, "wrong": difference.wrong})
        return f"{difference.message}. {inner.evaluate(check.explain, f'{where}.explain')}"
    except ExperimentError as error:
        return f"{difference.message}. ({error})"


def _trampled(launch: Launch, guard: TensorSpec) -> str | None:
    assert launch.read_back is not None
    difference = compare(launch.read_back(guard.name), poison(guard), Criteria())
    side = guard.name.rpartition(".")[2]
    return f"in the guard {side} the tensor, by [bank, word]: {difference.message}" if difference else None


def _numbers(value: Any) -> np.ndarray:
    array = as_numpy(value)
    if array.dtype.kind not in "biu" and not is_float(array.dtype):
        raise ValueError(f"must be numbers or an array, such as T.data, not {type(value).__name__}.")
    return array
