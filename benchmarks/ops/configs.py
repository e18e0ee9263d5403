"""ttnn's objects for the attributes that `attributes.parsed` gives."""

from collections.abc import Mapping
from typing import Any

import ttnn

from benchmarks.ops.attributes import Core, Rectangle, Struct

_ENUMS = {
    "math_fidelity": "MathFidelity",
    "throttle_level": "ThrottleLevel",
    "memory_layout": "TensorMemoryLayout",
    "buffer_type": "BufferType",
    "orientation": "ShardOrientation",
}
# The profiler prints these as 0 or 1.
_FLAGS = frozenset(
    [
        "math_approx_mode",
        "fp32_dest_acc_en",
        "packer_l1_acc",
        "dst_full_sync_en",
        "transpose_mcast",
        "fuse_batch",
        "mcast_in0",
        "gather_in0",
        "untilize_out",
        "exp_approx_mode",
        "legacy_reduction",
        "legacy_rsqrt",
        "use_welford",
    ]
)


def built(value: Any, name: str = "") -> Any:
    if isinstance(value, Core) or name == "compute_with_storage_grid_size":
        return ttnn.CoreCoord(*value)
    if isinstance(value, Rectangle):
        return ttnn.CoreRange(built(value.first), built(value.last))
    if isinstance(value, Struct):
        return _struct(value)
    if name in ("grid", "hop_cores", "allowed_worker_cores"):
        return ttnn.CoreRangeSet([built(each) for each in value])
    if isinstance(value, list):
        return [built(each) for each in value]
    if name in _ENUMS:
        return getattr(getattr(ttnn, _ENUMS[name]), value)
    return bool(value) if name in _FLAGS else value


def _struct(struct: Struct) -> Any:
    name, given = struct.name, {key: each for key, each in struct.fields.items() if each is not None}
    if name.endswith("UnaryWithParam"):
        return ttnn.UnaryWithParam(getattr(ttnn.UnaryOpType, given["op_type"]), *map(float, given.get("param", ())))
    # ttnn fills that in itself when it is the whole grid, and older versions lack it.
    if (grid := given.get("compute_with_storage_grid_size")) and given.get("allowed_worker_cores") == [
        ((0, 0), (grid[0] - 1, grid[1] - 1))
    ]:
        del given["allowed_worker_cores"]
    fields = {key: built(each, key) for key, each in given.items()}
    if name in ("MemoryConfig", "ShardSpec"):
        return getattr(ttnn, name)(*fields.values())
    return getattr(ttnn, "WormholeComputeKernelConfig" if "math_fidelity" in fields else name)(**fields)


def memory_of(described: Mapping[str, Any], device: Any) -> Any:
    """Of a tensor as the table describes it."""
    buffer, _, layout = described["memory"].partition("_")
    kinds = getattr(ttnn.TensorMemoryLayout, layout), getattr(ttnn.BufferType, buffer)
    if not (shard := described.get("shard")):
        return ttnn.MemoryConfig(*kinds)
    grid = device.dram_grid_size() if buffer == "DRAM" else device.compute_with_storage_grid_size()
    cores = ttnn.num_cores_to_corerangeset(shard["first_cores_row_major"], grid, True)
    return ttnn.MemoryConfig(*kinds, ttnn.ShardSpec(cores, shard["shape"], built(shard["orientation"], "orientation")))
