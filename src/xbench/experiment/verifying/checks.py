"""Running an experiment's checks on one launch."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from xbench.errors import ExperimentError, Mismatch
from xbench.experiment import schema, values
from xbench.experiment.formulas.scope import Scope
from xbench.experiment.planning.launch import Launch
from xbench.experiment.verifying.comparison import Criteria, compare
from xbench.hardware.arrays import as_numpy, is_float, poison
from xbench.hardware.tensors import TensorSpec


def run_checks(launch: Launch, guards: Mapping[str, tuple[TensorSpec, TensorSpec]]) -> list[str]:
    """The names of the checks that ran. Raises Mismatch with every one that failed."""
    scope, sections = launch.scope, launch.point.sections
    outcomes: dict[str, str | None] = {}
    for name, check in sections.checks.items():
        if scope.read(check.when, f"checks.{name}.when", values.truth):
            outcomes[name] = _failure(check, scope, f"checks.{name}")
    for name, tensor in launch.tensors.items():
        if scope.read(sections.tensors[name].unchanged, f"tensors.{name}.unchanged", values.truth):
            bits = f"u{tensor.data.itemsize}"
            difference = compare(tensor.data.view(bits), tensor.initial.view(bits), Criteria())
            outcomes[f"{name}.unchanged"] = difference.message if difference else None
    for name, pair in guards.items():
        outcomes[f"{name}.guard"] = "; ".join(filter(None, (_trampled(launch, guard) for guard in pair))) or None
    if failures := [f"check '{name}': {message}" for name, message in outcomes.items() if message]:
        raise Mismatch("\n".join(failures))
    return list(outcomes)


def _failure(check: schema.Check, scope: Scope, where: str) -> str | None:
    actual = scope.read(check.actual, f"{where}.actual", _numbers)
    expect = scope.read(check.expect, f"{where}.expect", _numbers)
    try:
        expect = np.broadcast_to(expect, actual.shape)
    except ValueError:
        return f"the shapes differ: got {list(actual.shape)}, expected {list(expect.shape)}"
    part = None if check.part is None else scope.read(check.part, f"{where}.part", lambda p: _mask(p, actual.shape))
    if actual.size == 0 or (part is not None and not part.any()):
        return "there are no values to compare; give the check a `when` if that can be right"

    limits = {"atol": values.tolerance, "rtol": values.tolerance, "ulp": values.tolerance, "pcc": values.correlation}
    given = {key: scope.evaluate(getattr(check, key), f"{where}.{key}") for key in limits}
    criteria = Criteria(
        **{key: scope.read(v, f"{where}.{key}", limits[key]) for key, v in given.items() if v is not None}
    )
    difference = compare(actual, expect, criteria, part)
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


def _mask(part: Any, shape: tuple[int, ...]) -> np.ndarray:
    mask = np.zeros(shape, bool)
    try:
        mask[as_numpy(part) if hasattr(part, "detach") else part] = True
    except (IndexError, TypeError) as error:
        raise ValueError(
            f"must be a mask or an index, such as np.s_[:, :8], for shape {list(shape)}: {error}."
        ) from None
    return mask
