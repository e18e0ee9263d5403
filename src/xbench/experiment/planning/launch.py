"""One launch's tensors as formulas see them, with the values that go up and come back."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from xbench.errors import ExperimentError
from xbench.experiment import values
from xbench.experiment.planning.point import PlannedTensor, Point
from xbench.hardware.arrays import as_numpy, is_float, numpy_dtype, poison, round_to_blocks
from xbench.hardware.device_info import Placement
from xbench.hardware.dtypes import DTYPES
from xbench.hardware.tensors import TensorSpec

_read_init = values.one_of(["random", "zeros"])


class Launch:
    def __init__(
        self,
        point: Point,
        placements: Mapping[str, Placement],
        repeat: int,
        device_names: Mapping[str, str] | None = None,
    ) -> None:
        self.point = point
        self.read_back: Callable[[str], np.ndarray] | None = None  # set once the program has run
        self.tensors = {}
        for name in point.tensors:
            device_name = (device_names or {}).get(name, name)
            self.tensors[name] = LaunchTensor(self, name, device_name, placements[device_name])
        self.scope = point.scope.within({"repeat": repeat}, own=self.tensors, salt=repeat)

    def again(self, read_back: Callable[[str], np.ndarray]) -> "Launch":
        """The same inputs, with outputs to be read afresh."""
        placements = {tensor.device_name: tensor.placement for tensor in self.tensors.values()}
        device_names = {name: tensor.device_name for name, tensor in self.tensors.items()}
        other = Launch(self.point, placements, self.scope.seed[-1], device_names)
        other.read_back = read_back
        for name, tensor in self.tensors.items():
            other.tensors[name].initial = tensor.initial
        return other


class LaunchTensor(PlannedTensor):
    def __init__(self, launch: Launch, name: str, device_name: str, placement: Placement) -> None:
        super().__init__(launch.point, name)
        self._launch = launch
        self._initialising = False
        self.device_name = device_name
        self.placement = placement
        self.address = placement.address
        self.accessor = list(placement.accessor)
        self.is_output = launch.point.sections.tensors[name].init is None

    @cached_property
    def initial(self) -> np.ndarray:
        spec, where = self._point.tensor(self._name), f"tensors.{self._name}.init"
        init = self._point.sections.tensors[self._name].init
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
        return _frozen(self._launch.read_back(self.device_name))

    @property
    def changed(self) -> bool:
        return self.data.tobytes() != self.initial.tobytes()

    def __getattr__(self, attribute: str) -> Any:
        raise AttributeError(
            f"a tensor has shape, pages, page_bytes, address, accessor, initial and data, not {attribute}"
        )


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
