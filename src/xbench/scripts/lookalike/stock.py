"""How a stock op is worked out: on the host, in numpy, with its result put where ttnn would put it."""

import functools
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np

from xbench.hardware.arrays import is_float
from xbench.scripts.lookalike.binding import Lacking, Refusal
from xbench.scripts.lookalike.enums import DataType, Layout
from xbench.scripts.lookalike.session import current
from xbench.scripts.lookalike.specs import MemoryConfig, spec_of
from xbench.scripts.lookalike.tensor import Tensor, padded

# These choose how a chip would do the work, and not what comes of it.
TUNING = (
    *("compute_kernel_config", "program_config", "core_grid", "sub_core_grids", "queue_id", "cq_id"),
    *("fast_and_approximate_mode", "use_multicore", "use_pack_untilize", "use_legacy", "numeric_stable"),
)
OPS: dict[str, Callable[..., Any]] = {}


class Tuning(SimpleNamespace):
    """A config that only a chip would heed, such as a matmul's program config."""

    def __init__(self, *_: Any, **fields: Any) -> None:
        super().__init__(**fields)


def stock_op(*names: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Offers a function under ttnn's names for it. A keyword that it does not take is refused by name."""

    def offer(function: Callable[..., Any]) -> Callable[..., Any]:
        for name in names:
            OPS[name] = _noted(name, function)
        return function

    return offer


def _noted(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def op(*args: Any, **keywords: Any) -> Any:
        meant = {key: value for key, value in keywords.items() if key not in TUNING and value is not None}
        try:
            result = function(*args, **meant)
        except TypeError as error:
            raise Lacking(f"ttnn.{name} with these arguments ({error})") from None
        except ValueError as error:
            raise Refusal(f"ttnn.{name}: {error}") from None
        if isinstance(result, Tensor) and result.device() and all(result is not arg for arg in args):
            current().observer.note(f"ttnn.{name} was worked out on the host, and is not timed.")
        return result

    return op


def work_out(
    function: Callable[..., Any],
    operands: Sequence[Any],
    *,
    dtype: DataType | None = None,
    layout: Layout | None = None,
    memory_config: MemoryConfig | None = None,
    output_tensor: Tensor | None = None,
    pad_value: float = 0,
) -> Tensor:
    """`function` gets arrays in place of the tensors among `operands`. The result is like the first of those."""
    like = next(operand for operand in operands if isinstance(operand, Tensor))
    device = like.device()
    # A trace may be replayed after its tensors have gone, and must not keep them allocated.
    sources = [each.stored() if isinstance(each, Tensor) and device else each for each in operands]

    def compute() -> np.ndarray:
        with np.errstate(all="ignore"):
            return np.asarray(function(*map(_wide, sources)))

    values = compute()
    if output_tensor is None:
        config = memory_config or like.memory_config()
        if not memory_config and config.is_sharded() and like.shape != values.shape:
            config = MemoryConfig()
        spec = spec_of(values.shape, dtype or like.dtype, layout or like.layout, config, like.tile)
        if device is None:
            return Tensor.of(spec, padded(values, spec, pad_value))
        output_tensor = Tensor.of(spec, device.allocate(spec))
    elif output_tensor.shape != values.shape:
        raise Refusal(f"the output tensor has {output_tensor.shape}, and the result {list(values.shape)}")
    spec, (target, region, _) = output_tensor.spec, output_tensor.stored()
    is_captured = target.capturing is not None

    def command() -> None:
        current().observer.untimed("a stock op, which the look-alike works out on the host,")
        target.write(region, padded(compute() if is_captured else values, spec, pad_value))

    target.enqueue(command)
    return output_tensor


def _wide(operand: Any) -> Any:
    if not hasattr(operand, "values"):
        return operand
    values = operand.values()
    return values.astype(np.float32 if is_float(values.dtype) else np.int64)
