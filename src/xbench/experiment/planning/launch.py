"""One launch's tensors as formulas see them, with the values that go up and come back."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from xbench.errors import ExperimentError
from xbench.experiment.planning.plan import Plan
from xbench.experiment.planning.tensors import ATTRIBUTES, PlannedTensor
from xbench.experiment.schema import values
from xbench.hardware.arrays import as_bits, as_numpy, is_float, numpy_dtype, poison, round_to_blocks
from xbench.hardware.device_info import Placement
from xbench.hardware.dtypes import DTYPES
from xbench.hardware.tensors import TensorSpec

_read_init = values.one_of(["random", "zeros"])


class Launch:
    """`specs` and `placements` are of all that the device holds for the point."""

    def __init__(
        self, plan: Plan, specs: Sequence[TensorSpec], placements: Mapping[str, Placement], repeat: int = 0
    ) -> None:
        self.plan, self.specs, self.placements = plan, specs, placements
        self.read_back: Callable[[str], np.ndarray] | None = None  # set once the program has run
        self.tensors = {name: LaunchTensor(self, name) for name in plan.tensors}
        self.scope = plan.scope.within({"repeat": repeat}, own=self.tensors, salt=repeat)

    def read_all(self) -> None:
        """Before another launch overwrites the device's copy. Inputs go first, as most need no room once read."""
        for tensor in sorted(self.tensors.values(), key=lambda tensor: tensor.is_output):
            _ = tensor.data

    def again(self) -> "Launch":
        """The same inputs, with outputs to be read afresh."""
        other = Launch(self.plan, self.specs, self.placements, self.scope.seed[-1])
        other.read_back = self.read_back
        for name, tensor in self.tensors.items():
            other.tensors[name].initial = tensor.initial
        return other


class LaunchTensor(PlannedTensor):
    def __init__(self, launch: Launch, name: str) -> None:
        super().__init__(name, launch.plan.tensor)
        self._launch = launch
        self._initialising = False
        self.device_name = launch.plan.device_name(name)
        self.address = launch.placements[self.device_name].address
        self.accessor = list(launch.placements[self.device_name].accessor)
        self.is_output = launch.plan.sections.tensors[name].init is None

    @cached_property
    def initial(self) -> np.ndarray:
        spec, where = self._spec_of(self._name), f"tensors.{self._name}.init"
        init = self._launch.plan.sections.tensors[self._name].init
        if self._initialising:
            raise ExperimentError(where, "the formula refers to itself.")
        self._initialising = True
        scope = self._launch.scope

        def to_array(value: Any) -> np.ndarray:
            if not isinstance(value, str):
                return conformed(value, spec)
            return conformed(0, spec) if _read_init(value) == "zeros" else random_values(spec, scope.generator(where))

        try:
            array = poison(spec) if init is None else scope.read(init, where, to_array)
        finally:
            self._initialising = False
        return _frozen(array)

    @cached_property
    def data(self) -> np.ndarray:
        if self._launch.read_back is None:
            raise RuntimeError(f"{self._name}.data has a value only after the launch, in checks, metrics and the timer")
        values = self._launch.read_back(self.device_name)
        # An input that came back as it went is held once.
        return self.initial if np.array_equal(as_bits(values), as_bits(self.initial)) else _frozen(values)

    @property
    def changed(self) -> bool:
        return self.data is not self.initial

    def __getattr__(self, attribute: str) -> Any:
        raise AttributeError(f"a tensor has {ATTRIBUTES}, not {attribute}")


def _frozen(array: np.ndarray) -> np.ndarray:
    """A host function that wrote into a tensor's values could make a check agree with anything."""
    view = array.view()
    view.flags.writeable = False
    return view


def random_values(spec: TensorSpec, generator: np.random.Generator) -> np.ndarray:
    """Integers over their whole range; floats from the standard normal distribution."""
    dtype = numpy_dtype(spec.dtype)
    if is_float(dtype):
        return conformed(generator.standard_normal(spec.shape, np.float32), spec)
    return generator.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, spec.shape, dtype, endpoint=True)


def conformed(value: Any, spec: TensorSpec) -> np.ndarray:
    """The value in the tensor's shape and type. It may be flat, or broadcast; integers must fit exactly."""
    array, dtype = as_numpy(value), numpy_dtype(spec.dtype)
    if array.dtype.kind not in "biu" and not is_float(array.dtype):
        raise values.refused(value, "an array of numbers")
    if array.ndim == 1 and array.size == np.prod(spec.shape):
        array = array.reshape(spec.shape)
    try:
        array = np.broadcast_to(array, spec.shape)
    except ValueError:
        raise ValueError(f"has shape {list(array.shape)}, but the tensor's is {list(spec.shape)}.") from None
    with np.errstate(invalid="ignore"):
        cast = np.array(array, dtype, order="C")
    if not is_float(dtype) and array.dtype != dtype and (lost := cast != array).any():
        raise ValueError(
            f"holds {array[lost][0]}, which is no {spec.dtype}. Convert it with .astype() if that is meant."
        )
    return round_to_blocks(cast, spec.dtype, spec.tile) if DTYPES[spec.dtype].is_block else cast
