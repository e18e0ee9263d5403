"""Stock ops that make tensors, or move their values about."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from xbench.scripts.lookalike.binding import Refusal
from xbench.scripts.lookalike.device import MeshDevice
from xbench.scripts.lookalike.enums import DataType, Layout
from xbench.scripts.lookalike.specs import MemoryConfig, Shape, padded_shape, spec_of
from xbench.scripts.lookalike.stock import OPS, stock_op, work_out
from xbench.scripts.lookalike.tensor import Tensor, from_array, padded
from xbench.scripts.lookalike.transfers import allocate_tensor_on_device

Sides = Sequence[int] | Shape


@stock_op("full")
def full(
    shape: Sides,
    fill_value: Any,
    dtype: DataType = DataType.BFLOAT16,
    layout: Layout = Layout.ROW_MAJOR,
    device: MeshDevice | None = None,
    memory_config: MemoryConfig | None = None,
) -> Tensor:
    values = np.broadcast_to(fill_value, tuple(shape))
    if device is None:
        return from_array(values, dtype, None, layout, memory_config)
    spec = spec_of(shape, dtype, layout, memory_config)
    tensor = Tensor.of(spec, device.allocate(spec))
    region = tensor.stored().region
    device.enqueue(lambda: device.write(region, padded(values, spec)))
    return tensor


@stock_op("full_like")
def full_like(
    tensor: Tensor, fill_value: float, dtype: DataType | None = None, layout: Layout | None = None, **place: Any
) -> Tensor:
    place = {"device": tensor.device(), "memory_config": tensor.memory_config()} | place
    return full(tensor.shape, fill_value, dtype or tensor.dtype, layout or tensor.layout, **place)


def _offer_filled(name: str, value: int) -> None:
    stock_op(name)(lambda shape, *args, **keywords: full(shape, value, *args, **keywords))
    stock_op(f"{name}_like")(lambda tensor, *args, **keywords: full_like(tensor, value, *args, **keywords))


_offer_filled("zeros", 0)
_offer_filled("ones", 1)


@stock_op("arange")
def arange(*bounds: int, start: int = 0, end: int = 0, step: int = 1, **options: Any) -> Tensor:
    values = np.arange(*bounds) if bounds else np.arange(start, end, step)
    return full(values.shape, values, **options)


@stock_op("rand")
def rand(shape: Sides, device: MeshDevice, *, low: float = 0, high: float = 1, seed: int = 0, **options: Any) -> Tensor:
    values = (np.random.default_rng(seed) if seed else np.random).uniform(low, high, tuple(shape))
    return full(shape, values, device=device, **{"layout": Layout.TILE} | options)


def empty(
    shape: Sides,
    dtype: DataType = DataType.BFLOAT16,
    layout: Layout = Layout.ROW_MAJOR,
    device: MeshDevice | None = None,
    memory_config: MemoryConfig | None = None,
) -> Tensor:
    return allocate_tensor_on_device(shape, dtype, layout, device, memory_config)


def empty_like(tensor: Tensor, **options: Any) -> Tensor:
    like = {"dtype": tensor.dtype, "layout": tensor.layout, "memory_config": tensor.memory_config()}
    return empty(tensor.shape, **{**like, "device": tensor.device(), **options})


OPS.update(empty=empty, empty_like=empty_like)


def _same(values: np.ndarray) -> np.ndarray:
    return values


@stock_op("clone")
def clone(tensor: Tensor, **options: Any) -> Tensor:
    return work_out(_same, [tensor], **options)


@stock_op("copy", "assign")
def copy(input_a: Tensor, input_b: Tensor | None = None, **options: Any) -> Tensor:
    return clone(input_a, output_tensor=input_b, **options)


@stock_op("typecast")
def typecast(input_tensor: Tensor, dtype: DataType, **options: Any) -> Tensor:
    return clone(input_tensor, dtype=dtype, **options)


@stock_op("to_layout")
def to_layout(
    tensor: Tensor, layout: Layout, dtype: DataType | None = None, memory_config: MemoryConfig | None = None, **pad: Any
) -> Tensor:
    if layout == tensor.layout:
        return tensor
    if layout == Layout.ROW_MAJOR and tensor.dtype in (DataType.BFLOAT8_B, DataType.BFLOAT4_B):
        dtype = dtype or DataType.BFLOAT16
    return clone(tensor, layout=layout, dtype=dtype, memory_config=memory_config, **pad)


stock_op("tilize", "tilize_with_zero_padding")(lambda tensor, **options: to_layout(tensor, Layout.TILE, **options))
stock_op("untilize")(lambda tensor, **options: to_layout(tensor, Layout.ROW_MAJOR, **options))


@stock_op("to_memory_config", "interleaved_to_sharded", "sharded_to_interleaved", "reshard")
def to_memory_config(
    tensor: Tensor, memory_config: MemoryConfig | None = None, dtype: DataType | None = None, **options: Any
) -> Tensor:
    memory_config = memory_config or MemoryConfig()
    tensor.stored()
    if memory_config == tensor.memory_config() and dtype in (None, tensor.dtype) and not options:
        return tensor
    return clone(tensor, memory_config=memory_config, dtype=dtype, **options)


@stock_op("reallocate", "move")
def reallocate(tensor: Tensor, memory_config: MemoryConfig | None = None) -> Tensor:
    host, device = tensor.cpu(), tensor.device()
    tensor.deallocate(force=True)
    return host.to(device, memory_config)


@stock_op("reshape", "view")
def reshape(tensor: Tensor, shape: Sides, **options: Any) -> Tensor:
    """The same memory, if the pages stay as they are."""
    sides = np.broadcast_to(0, tuple(tensor.shape)).reshape(tuple(shape)).shape
    spec = spec_of(sides, tensor.dtype, tensor.layout, tensor.memory_config(), tensor.tile)
    old, new = tuple(tensor.padded_shape), padded_shape(spec)
    keeps_rows = math.prod(old) == math.prod(new) and (
        spec.shape[-2] == tensor.shape[-2] or old[-2] == tensor.shape[-2]
    )
    if not options and spec.shape[-1] == tensor.shape[-1] and (tensor.layout == Layout.ROW_MAJOR or keeps_rows):
        return tensor.viewed_as(spec)
    return work_out(lambda values: values.reshape(sides), [tensor], **options)


@stock_op("unsqueeze")
def unsqueeze(tensor: Tensor, dim: int) -> Tensor:
    return reshape(tensor, np.expand_dims(np.broadcast_to(0, tuple(tensor.shape)), dim).shape)


@stock_op("unsqueeze_to_4D")
def unsqueeze_to_4D(tensor: Tensor) -> Tensor:
    return reshape(tensor, tensor.shape.to_rank(4))


@stock_op("squeeze")
def squeeze(tensor: Tensor, dim: int | None = None) -> Tensor:
    axes = range(tensor.shape.rank) if dim is None else [dim % tensor.shape.rank]
    return reshape(tensor, [side for axis, side in enumerate(tensor.shape) if side != 1 or axis not in axes])


@stock_op("permute")
def permute(input_tensor: Tensor, dims: Sides, **options: Any) -> Tensor:
    return work_out(lambda values: values.transpose(tuple(dims)), [input_tensor], **options)


@stock_op("transpose")
def transpose(input_tensor: Tensor, dim1: int, dim2: int, **options: Any) -> Tensor:
    return work_out(lambda values: values.swapaxes(dim1, dim2), [input_tensor], **options)


@stock_op("concat")
def concat(tensors: Sequence[Tensor], dim: int = 0, **options: Any) -> Tensor:
    return work_out(lambda *values: np.concatenate(values, dim), tensors, **options)


@stock_op("repeat")
def repeat(input_tensor: Tensor, repeat_dims: Sides, **options: Any) -> Tensor:
    return work_out(lambda values: np.tile(values, tuple(repeat_dims)), [input_tensor], **options)


@stock_op("slice")
def slice_of(input_tensor: Tensor, starts: Sides, ends: Sides, steps: Sides | None = None, **options: Any) -> Tensor:
    index = tuple(map(slice, starts, ends, steps or [1] * len(starts)))
    return work_out(lambda values: values[index], [input_tensor], **options)


@stock_op("pad")
def pad(input_tensor: Tensor, padding: Sequence[tuple[int, int]], value: float = 0, **options: Any) -> Tensor:
    if len(padding) > input_tensor.shape.rank:
        raise Refusal(f"{len(padding)} pairs of padding are too many for {input_tensor.shape}")
    widths = [(0, 0)] * (input_tensor.shape.rank - len(padding)) + list(padding)
    return work_out(lambda values: np.pad(values, widths, constant_values=value), [input_tensor], **options)


@stock_op("Tensor.__getitem__")
def getitem(tensor: Tensor, index: Any) -> Tensor:
    return work_out(lambda values: values[index], [tensor])


@stock_op("Tensor.reshape")
def reshape_method(tensor: Tensor, *sides: Any) -> Tensor:
    return reshape(tensor, sides[0] if len(sides) == 1 and not isinstance(sides[0], int) else sides)
