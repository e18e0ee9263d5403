"""Gathers the look-alike under ttnn's names."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from xbench.hardware.dtypes import DTYPES, TILE_SIDE
from xbench.scripts.files import OPERATIONS
from xbench.scripts.lookalike import (
    bookkeeping,
    cores,
    descriptors,
    enums,
    launching,
    mesh,
    opening,
    runtime_args,
    specs,
    stock_layout,  # noqa: F401  These two fill stock.OPS.
    stock_math,  # noqa: F401
    transfers,
    work_split,
)
from xbench.scripts.lookalike.binding import Lacking
from xbench.scripts.lookalike.device import MeshDevice
from xbench.scripts.lookalike.enums import BufferType, DataType, Layout, TensorMemoryLayout
from xbench.scripts.lookalike.session import Session, current, within
from xbench.scripts.lookalike.specs import MemoryConfig
from xbench.scripts.lookalike.stock import OPS, Tuning
from xbench.scripts.lookalike.tensor import Tensor

_COMPUTE_TUNINGS = "WormholeComputeKernelConfig BlackholeComputeKernelConfig DeviceComputeKernelConfig"
_OTHER_TUNINGS = """
    init_device_compute_kernel_config MatmulMultiCoreReuseProgramConfig MatmulMultiCoreReuseMultiCastProgramConfig
    MatmulMultiCoreReuseMultiCast1DProgramConfig MatmulMultiCoreReuseMultiCastDRAMShardedProgramConfig
"""
# ttnn has these only in other modules, so a script that names them here would fail on a card.
_ELSEWHERE = {
    "ttnn": """
        is_blackhole is_wormhole_b0 get_cluster_type ClusterType DEFAULT_L1_SMALL_SIZE DEFAULT_TRACE_REGION_SIZE
        SourceType BlackholeComputeKernelConfig GlobalSemaphore
    """,
    "ttnn.device": """
        open_mesh_device close_mesh_device get_device_ids get_arch_name get_cluster_type get_num_devices
        get_num_pcie_devices get_pcie_device_ids
    """,
    "ttnn.types": """
        Arch DispatchCoreType DispatchCoreAxis ClusterType FabricConfig FabricTensixConfig Topology SourceType
    """,
}


def _own(module: ModuleType) -> dict[str, Any]:
    """All that a module defines and does not mark as private."""
    named = {name: value for name, value in vars(module).items() if not name.startswith("_")}
    return {name: value for name, value in named.items() if getattr(value, "__module__", "") == module.__name__}


def _some(module: ModuleType, names: str) -> dict[str, Any]:
    return {name: getattr(module, name) for name in names.split()}


def _module(name: str, contents: dict[str, Any], folders: Sequence[Path] = ()) -> ModuleType:
    def lacking(attribute: str) -> NoReturn:
        raise Lacking(f"{name}.{attribute}")

    module = ModuleType(name, "xbench's look-alike of ttnn.")
    contents = {key: value for key, value in contents.items() if key not in _ELSEWHERE.get(name, "").split()}
    vars(module).update(contents, __getattr__=lacking, __path__=[str(folder) for folder in folders])
    module.__spec__ = ModuleSpec(name, None, is_package=True)
    return module


def _signpost(header: object, message: object = None) -> None:
    current().observer.signpost(header)


def modules(trees: Sequence[Path]) -> dict[str, ModuleType]:
    """By their full names. A checkout's own operations are imported from where they lie."""
    device = _own(opening) | _some(enums, "Arch DispatchCoreType DispatchCoreAxis")
    device |= {"Device": MeshDevice, "DEFAULT_L1_SMALL_SIZE": 0, "DEFAULT_TRACE_REGION_SIZE": 0}
    device |= _some(launching, "ReadDeviceProfiler is_trace_capture_active")
    profiler = _some(launching, "get_latest_programs_perf_data get_all_programs_perf_data")
    types: dict[str, Any] = {
        **_own(enums),
        **_own(descriptors),
        **_some(cores, "CoreCoord CoreGrid CoreRange CoreRangeSet"),
        **_some(runtime_args, "RuntimeArgs RuntimeArgsColProxy"),
        **_some(specs, "Shape Tile ShardSpec MemoryConfig TensorSpec"),
        **{str(name): DataType[name.upper()] for name in DTYPES},
        **{f"{layout.name}_LAYOUT": layout for layout in (Layout.ROW_MAJOR, Layout.TILE)},
        **{f"{name}_MEMORY_CONFIG": MemoryConfig(buffer_type=BufferType[name]) for name in ("DRAM", "L1")},
        **{
            f"L1_{name}_SHARDED_MEMORY_CONFIG": MemoryConfig(TensorMemoryLayout[f"{name}_SHARDED"], BufferType.L1)
            for name in ("HEIGHT", "WIDTH", "BLOCK")
        },
        **dict.fromkeys(_COMPUTE_TUNINGS.split(), Tuning),
        "Tensor": Tensor,
        "TILE_SIZE": TILE_SIDE,
        "DEVICE_STORAGE_TYPE": enums.StorageType.DEVICE,
        "QueueId": int,
    }
    inner = {
        "tracer": _module("ttnn.tracer", {"disable_tracing": lambda: None}),
        "device": _module("ttnn.device", device),
        "types": _module("ttnn.types", types),
        "profiler": _module("ttnn.profiler", profiler),
        "cluster": _module("ttnn.cluster", _some(opening, "get_cluster_type") | _some(enums, "ClusterType")),
        "operations": _module("ttnn.operations", {}, [tree / OPERATIONS for tree in trees]),
    }
    top = {
        **device,
        **types,
        **profiler,
        **_own(bookkeeping),
        **_own(mesh),
        **_own(work_split),
        **_own(transfers),
        **_some(specs, "create_sharded_memory_config tile_size element_size"),
        **_some(launching, "generic_op begin_trace_capture end_trace_capture execute_trace release_trace"),
        **{name: op for name, op in OPS.items() if "." not in name},
        **dict.fromkeys(_OTHER_TUNINGS.split(), Tuning),
        **inner,
        "MeshDevice": MeshDevice,
        "MeshTraceId": int,
        "CONFIG": bookkeeping.Config(),
        "CONFIG_PATH": None,
        "CONFIG_OVERRIDES": None,
    }
    tracy = _module("tracy", {"signpost": _signpost})  # which ttnn's wheel installs too
    return {module.__name__: module for module in (_module("ttnn", top), *inner.values(), tracy)}


for _name, _op in OPS.items():
    if _name.startswith("Tensor."):
        setattr(Tensor, _name.removeprefix("Tensor."), _op)


@contextmanager
def installed(session: Session, trees: Sequence[Path]) -> Iterator[ModuleType]:
    """Meanwhile `import ttnn` gives the look-alike, even where the real one is installed."""
    ours = modules(trees)
    earlier = {name: sys.modules[name] for name in ours if name in sys.modules}
    sys.modules.update(ours)
    try:
        with within(session):
            yield ours["ttnn"]
    finally:
        for name in ours:
            sys.modules.pop(name, None)
        sys.modules.update(earlier)
