"""Stock ops that compute. Floats are worked in float32 and rounded once, so a chip's last bits may differ."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from xbench.scripts.lookalike.enums import DataType
from xbench.scripts.lookalike.stock import stock_op, work_out
from xbench.scripts.lookalike.tensor import Tensor

Function = Callable[..., Any]
_erf = np.vectorize(math.erf, otypes=[np.float32])


def _sigmoid(x: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-x))


def _rdiv(a: Any, b: Any) -> Any:
    return b / a


def _from_numpy(names: str) -> dict[str, Function]:
    return {name: getattr(np, name) for name in names.split()}


UNARY: dict[str, Function] = {
    **_from_numpy("abs ceil cos exp exp2 expm1 floor log log10 log1p log2 sign sin sqrt square tan tanh trunc"),
    **_from_numpy("logical_not isnan isinf isfinite"),
    "identity": lambda x: x,
    "neg": np.negative,
    "reciprocal": lambda x: 1 / x,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "relu": lambda x: np.maximum(x, 0),
    "relu6": lambda x: np.clip(x, 0, 6),
    "sigmoid": _sigmoid,
    "silu": lambda x: x * _sigmoid(x),
    "erf": _erf,
    "gelu": lambda x: x * (1 + _erf(x / math.sqrt(2))) / 2,
}
# By ttnn's names for each, and the operators that stand for it.
BINARY: dict[str, Function] = {
    "add Tensor.__add__ Tensor.__radd__": np.add,
    "subtract sub Tensor.__sub__": np.subtract,
    "rsub Tensor.__rsub__": lambda a, b: b - a,
    "multiply mul Tensor.__mul__ Tensor.__rmul__": np.multiply,
    "divide div Tensor.__truediv__": np.divide,
    "rdiv Tensor.__rtruediv__": _rdiv,
    "pow": np.power,
    "squared_difference": lambda a, b: (a - b) ** 2,
    "eq Tensor.__eq__": np.equal,
    "ne Tensor.__ne__": np.not_equal,
    "gt Tensor.__gt__": np.greater,
    "ge Tensor.__ge__": np.greater_equal,
    "lt Tensor.__lt__": np.less,
    "le Tensor.__le__": np.less_equal,
    "bitwise_left_shift": np.left_shift,
    "bitwise_right_shift": np.right_shift,
    **_from_numpy("maximum minimum logical_and logical_or bitwise_and bitwise_or bitwise_xor"),
}
IN_PLACE = {"add_": np.add, "subtract_ sub_": np.subtract, "multiply_ mul_": np.multiply, "divide_ div_": np.divide}
REDUCTIONS = _from_numpy("sum mean max min prod")


def _unary(function: Function) -> Function:
    def op(input_tensor: Tensor, **options: Any) -> Tensor:
        return work_out(function, [input_tensor], **options)

    return op


def _binary(function: Function) -> Function:
    divides = function in (np.divide, _rdiv)

    def op(input_tensor_a: Any, input_tensor_b: Any, **options: Any) -> Tensor:
        if divides and "INT" in input_tensor_a.dtype.name:
            options.setdefault("dtype", DataType.FLOAT32)
        return work_out(function, [input_tensor_a, input_tensor_b], **options)

    return op


def _in_place(function: Function) -> Function:
    return lambda a, b: work_out(function, [a, b], output_tensor=a)


def _reduction(function: Function) -> Function:
    def op(input_tensor: Tensor, dim: Any = None, keepdim: bool = False, scalar: float = 1, **options: Any) -> Tensor:
        axes = tuple(dim) if isinstance(dim, Sequence) else dim
        return work_out(lambda values: function(values * scalar, axes, keepdims=keepdim), [input_tensor], **options)

    return op


for _name, _function in UNARY.items():
    stock_op(_name)(_unary(_function))
for _make, _table in ((_binary, BINARY), (_in_place, IN_PLACE), (_reduction, REDUCTIONS)):
    for _names, _function in _table.items():
        stock_op(*_names.split())(_make(_function))


@stock_op("where")
def where(condition: Tensor, true_value: Any, false_value: Any, **options: Any) -> Tensor:
    return work_out(lambda a, b, chosen: np.where(chosen, a, b), [true_value, false_value, condition], **options)


@stock_op("clamp", "clip")
def clamp(input_tensor: Tensor, min: Any = -math.inf, max: Any = math.inf, **options: Any) -> Tensor:
    return work_out(np.clip, [input_tensor, min, max], **options)


@stock_op("matmul", "linear", "Tensor.__matmul__")
def matmul(
    input_tensor_a: Tensor,
    input_tensor_b: Tensor,
    *,
    bias: Any = 0,
    transpose_a: bool = False,
    transpose_b: bool = False,
    activation: str = "identity",
    optional_output_tensor: Tensor | None = None,
    **options: Any,
) -> Tensor:
    if activation not in UNARY:
        raise TypeError(f"activation={activation!r}")

    def product(a: np.ndarray, b: np.ndarray, added: Any) -> Any:
        a, b = a.swapaxes(-1, -2) if transpose_a else a, b.swapaxes(-1, -2) if transpose_b else b
        return UNARY[activation](a @ b + added)

    return work_out(product, [input_tensor_a, input_tensor_b, bias], output_tensor=optional_output_tensor, **options)


@stock_op("softmax")
def softmax(input_tensor: Tensor, dim: int = -1, **options: Any) -> Tensor:
    def shares(values: np.ndarray) -> Any:
        powers = np.exp(values - values.max(dim, keepdims=True))
        return powers / powers.sum(dim, keepdims=True)

    return work_out(shares, [input_tensor], **options)


def _norm(is_centred: bool) -> Function:
    def op(input_tensor: Tensor, *, epsilon: float = 1e-12, weight: Any = 1, bias: Any = 0, **options: Any) -> Tensor:
        def normalise(x: np.ndarray, scale: Any, shift: Any) -> Any:
            x = x - x.mean(-1, keepdims=True) if is_centred else x
            return x / np.sqrt((x * x).mean(-1, keepdims=True) + epsilon) * np.ravel(scale) + np.ravel(shift)

        return work_out(normalise, [input_tensor, weight, bias], **options)

    return op


stock_op("layer_norm")(_norm(is_centred=True))
stock_op("rms_norm")(_norm(is_centred=False))
