"""Making tensors, moving them between host and device, and telling kernels where they are."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from xbench.hardware.banks import spread
from xbench.scripts.lookalike.binding import Explained, Refusal, one_of, word
from xbench.scripts.lookalike.cores import CoreRangeSet
from xbench.scripts.lookalike.descriptors import CBDescriptor, CBFormatDescriptor, TileDescriptor
from xbench.scripts.lookalike.device import MeshDevice
from xbench.scripts.lookalike.enums import BufferType, DataType, Layout, ShardOrientation, TensorMemoryLayout
from xbench.scripts.lookalike.specs import MemoryConfig, Shape, ShardSpec, TensorSpec, Tile, spec_of
from xbench.scripts.lookalike.tensor import Tensor, from_array, padded


def from_torch(
    tensor: Any,
    dtype: DataType | None = None,
    *,
    spec: TensorSpec | None = None,
    tile: Tile | None = None,
    pad_value: float | None = None,
    layout: Layout | None = None,
    device: MeshDevice | None = None,
    memory_config: MemoryConfig | None = None,
    mesh_mapper: Any = None,
    cq_id: int | None = None,
    preserve_nan_values: bool = False,
    col_tilize: bool = False,
    enable_bfloat_opt: bool = False,
) -> Tensor | None:
    if tensor is None:
        return None
    if spec is not None:
        if spec.shape != tuple(tensor.shape) or any((dtype, layout, memory_config, tile)):
            raise Refusal("ttnn.from_torch: a spec needs the tensor's shape, and no dtype, layout, memory or tile")
        dtype, layout, memory_config, tile = spec.dtype, spec.layout, spec.memory_config, spec.tile
    return from_array(tensor, dtype, device, layout, memory_config, tile, pad_value=pad_value, col_tilize=col_tilize)


def as_tensor(
    tensor: Any,
    dtype: DataType | None = None,
    *,
    layout: Layout | None = Layout.ROW_MAJOR,
    device: MeshDevice | None = None,
    memory_config: MemoryConfig | None = None,
    cache_file_name: Any = None,
    cache_dump_mode: Any = None,
    preprocess: Any = None,
    mesh_mapper: Any = None,
) -> Tensor:
    return from_array(preprocess(tensor) if preprocess else tensor, dtype, device, layout, memory_config)


def to_torch(
    tensor: Tensor,
    dtype: Any = None,
    *,
    torch_rank: int | None = None,
    mesh_composer: Any = None,
    device: MeshDevice | None = None,
    cq_id: int | None = None,
) -> Any:
    values = tensor.to_torch()
    if torch_rank is not None and torch_rank < tensor.shape.rank:
        values = values.reshape(tuple(tensor.shape.to_rank(torch_rank)))
    return values if dtype is None else values.to(dtype)


def to_dtype(tensor: Tensor, dtype: DataType) -> Tensor:
    if tensor.device():
        raise Refusal("to_dtype takes a host tensor. On the device, use typecast")
    return from_array(tensor.values(), dtype, layout=None if tensor.layout == Layout.ROW_MAJOR else tensor.layout)


def to_device(
    tensor: Tensor, device: MeshDevice, memory_config: MemoryConfig | None = None, *, queue_id: int | None = None
) -> Tensor:
    return tensor.to(device, memory_config)


def from_device(tensor: Tensor, blocking: bool = True, *, queue_id: int | None = None) -> Tensor:
    return tensor.cpu()


def _specified(
    shape: Sequence[int] | Shape,
    dtype: DataType,
    layout: Layout,
    mesh_device: MeshDevice,
    memory_config: MemoryConfig | None = None,
) -> tuple[TensorSpec, MeshDevice]:
    return spec_of(shape, dtype, layout, memory_config), one_of(MeshDevice)(mesh_device)


def _spec_and_device(*args: Any, **keywords: Any) -> tuple[TensorSpec, MeshDevice]:
    spec = args[0] if args else keywords.get("tensor_spec")
    if isinstance(spec, TensorSpec):
        return spec, args[1] if len(args) > 1 else keywords["mesh_device"]
    return _specified(*args, **keywords)


def allocate_tensor_on_device(*args: Any, **keywords: Any) -> Tensor:
    """A card leaves old data there, on which a kernel that writes nothing could pass. This leaves poison."""
    spec, device = _spec_and_device(*args, **keywords)
    buffer = device.allocate(spec)
    if device.capturing is None:
        device.hold([buffer.region]).poison(buffer.region.spec.name)
    return Tensor.of(spec, buffer)


def allocate_tensor_on_host(*args: Any, **keywords: Any) -> Tensor:
    spec, _ = _spec_and_device(*args, **keywords)
    return Tensor.of(spec, padded(np.zeros(()), spec))


def copy_host_to_device_tensor(host_tensor: Tensor, device_tensor: Tensor, cq_id: int | None = None) -> None:
    _check_alike(host_tensor, device_tensor)
    device, region, _ = device_tensor.stored()
    device.refuse_in_capture("Writes are")
    device.write(region, host_tensor.padded_values())


def copy_device_to_host_tensor(
    device_tensor: Tensor, host_tensor: Tensor, blocking: bool = True, cq_id: int | None = None
) -> None:
    _check_alike(host_tensor, device_tensor)
    host_tensor.padded_values()[...] = device_tensor.padded_values()


def _check_alike(host_tensor: Tensor, device_tensor: Tensor) -> None:
    if host_tensor.device() or not device_tensor.device():
        raise Refusal("One tensor must be on the host and the other on the device")
    for name in ("shape", "dtype", "layout"):
        if (theirs := getattr(host_tensor, name)) != (ours := getattr(device_tensor, name)):
            raise Refusal(f"Host tensor has different {name}: {theirs}, where the device's has {ours}")


def deallocate(tensor: Tensor, force: bool = True) -> None:
    tensor.deallocate(force)


def get_device_tensors(tensor: Tensor) -> list[Tensor]:
    return [tensor]


def is_tensor_storage_on_device(tensor: Tensor) -> bool:
    return tensor.device() is not None


def get_memory_config(tensor: Tensor) -> MemoryConfig:
    return tensor.memory_config()


def is_sharded(tensor: Tensor) -> bool:
    return tensor.is_sharded()


class TensorAccessorArgs(Explained):
    def __init__(self, tensor: Tensor) -> None:
        self._words = one_of(Tensor)(tensor).stored().region.placement.accessor

    def get_compile_time_args(self) -> list[int]:
        return list(self._words)

    def get_common_runtime_args(self) -> list[int]:
        return []


def cb_descriptor_from_sharded_tensor(
    cb_index: int, tensor: Tensor, address_offset: int = 0, total_size: int = 0, core_ranges: CoreRangeSet | None = None
) -> CBDescriptor:
    device, region, _ = tensor.stored()
    if (shards := tensor.memory_config().shard_spec) is None:
        raise Refusal("Tensor must be sharded to automatically create a CBDescriptor")
    layout = spread(region.spec, device.info)
    if address_offset + total_size > layout.bank_bytes:
        raise Refusal(f"Address offset + total size exceeds the shard's size, {layout.bank_bytes} bytes")
    pages = CBFormatDescriptor(cb_index, tensor.dtype, layout.stride, TileDescriptor(tensor.tile))
    descriptor = CBDescriptor(total_size or layout.bank_bytes, core_ranges or shards.grid, [pages])
    descriptor.address_offset, descriptor._address = address_offset, region.placement.address
    return descriptor


def get_cb_address(descriptor: CBDescriptor) -> int:
    return int((descriptor.buffer_address() or 0) + descriptor.address_offset)


class GlobalSemaphore:
    """A word at one address on each of its cores, which outlasts launches."""

    def __init__(self, words: Tensor) -> None:
        self.words = words


def create_global_semaphore(
    mesh_device: MeshDevice, cores: CoreRangeSet, initial_value: int, buffer_type: BufferType = BufferType.L1
) -> GlobalSemaphore:
    shards = ShardSpec(cores, (1, 1), ShardOrientation.ROW_MAJOR)
    config = MemoryConfig(TensorMemoryLayout.HEIGHT_SHARDED, buffer_type, shards)
    values = np.full((cores.num_cores(), 1), word(initial_value), np.uint32)
    return GlobalSemaphore(from_array(values, device=mesh_device, mem_config=config))


def get_global_semaphore_address(global_semaphore: GlobalSemaphore) -> int:
    return global_semaphore.words.buffer_address()


def reset_global_semaphore_value(global_semaphore: GlobalSemaphore, reset_value: int) -> None:
    words = global_semaphore.words
    copy_host_to_device_tensor(from_array(np.full(tuple(words.shape), word(reset_value), np.uint32)), words)
