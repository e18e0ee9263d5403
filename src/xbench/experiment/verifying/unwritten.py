"""Which of a check's values come from output that the launch never wrote.

A check may be any formula, so it is worked out again with other values in place of the poison: what changes depended
on it. Poison that is NaN fails by itself, but an integer's can lie within a tolerance, or be the right answer.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from xbench.errors import ExperimentError
from xbench.experiment.planning.launch import Launch
from xbench.hardware.arrays import as_bits, differ, is_float, poison_value

Pair = tuple[np.ndarray, np.ndarray]  # a check's `actual` and `expect`
Relaunch = Callable[[Launch], object]


class Unwritten:
    def __init__(self, launch: Launch, relaunch: Relaunch) -> None:
        self._launch, self._relaunch = launch, relaunch

    def within(
        self, pair: Pair, names: frozenset[str], expects_initial: bool, read: Callable[[Launch], Pair]
    ) -> np.ndarray | None:
        """A mask. `names` are those that the check reaches, and `read` works it out on a launch."""
        suspects = {name: mask for name, mask in self._poisoned.items() if name in names}
        found = self._depending_on(suspects, pair, expects_initial, read)
        if found is None or not any(self._can_be_a_result(name) for name in suspects):
            return found
        confirmed = {name: mask & self._untouched_again.get(name, True) for name, mask in suspects.items()}
        return self._depending_on({n: mask for n, mask in confirmed.items() if mask.any()}, pair, expects_initial, read)

    def _depending_on(
        self, masks: dict[str, np.ndarray], pair: Pair, expects_initial: bool, read: Callable[[Launch], Pair]
    ) -> np.ndarray | None:
        if not masks:
            return None
        swapped = self._launch.again()
        for name, tensor in self._launch.tensors.items():
            # Each tensor gets another value, or two unwritten ones would still agree.
            other = tensor.data.dtype.type(list(masks).index(name)) if name in masks else None
            swapped.tensors[name].data = tensor.data if other is None else np.where(masks[name], other, tensor.data)
        try:
            (actual, expect), (other_actual, other_expect) = pair, read(swapped)
        except ExperimentError:
            return None
        if other_actual.shape != actual.shape or other_expect.shape != actual.shape:
            return None
        # A check may expect poison, to show that a kernel left some part alone.
        is_meant = ~differ(actual, expect)
        if not expects_initial and actual.itemsize < 4:
            poisons = [poison_value(self._launch.plan.tensors[name].dtype) for name in masks]
            with np.errstate(invalid="ignore"):  # some are NaNs
                is_meant &= ~np.isin(actual, poisons)
        found = np.where(
            differ(expect, other_expect),
            differ(other_actual, other_expect),
            differ(actual, other_actual) & ~is_meant,
        )
        return found if found.any() else None

    @cached_property
    def _poisoned(self) -> dict[str, np.ndarray]:
        outputs = {name: tensor for name, tensor in self._launch.tensors.items() if tensor.is_output}
        masks = {name: as_bits(tensor.data) == as_bits(tensor.initial) for name, tensor in outputs.items()}
        return {name: mask for name, mask in masks.items() if mask.any()}

    def _can_be_a_result(self, name: str) -> bool:
        dtype = self._launch.tensors[name].data.dtype
        return dtype.itemsize == 1 or (dtype.itemsize == 2 and not is_float(dtype))

    @cached_property
    def _untouched_again(self) -> dict[str, np.ndarray]:
        """One byte in 256 equals the poison by chance, so a second launch starts from other bytes."""
        self._launch.read_all()
        second = self._launch.again()
        narrow = [name for name in self._poisoned if self._can_be_a_result(name)]
        for name in narrow:
            initial = self._launch.tensors[name].initial
            second.tensors[name].initial = (~as_bits(initial)).view(initial.dtype)
        self._relaunch(second)
        return {name: as_bits(second.tensors[name].data) == as_bits(second.tensors[name].initial) for name in narrow}
