"""Everything about a kernel that decides what it compiles to, and the macros that say so."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from xbench.hardware.arch import Arch
from xbench.hardware.device_info import DeviceInfo
from xbench.hardware.program import CircularBuffer, Compute, DataMovement, Kernel
from xbench.hardware.tensors import DType, tile_bytes

# The values of the kernel API's DataFormat.
_FORMATS: dict[DType, int] = {
    "float32": 0,
    "bfloat16": 5,
    "bfloat8_b": 6,
    "int32": 8,
    "uint16": 9,
    "uint32": 24,
    "uint8": 30,
}
# What tt-metal's tables hold for an index without a CB.
_NO_FORMAT = 255
_NO_TILE_BYTES = 1088
_FIDELITIES = {"LoFi": 0, "HiFi2": 2, "HiFi3": 3, "HiFi4": 4}


class Recipe(NamedTuple):
    root: Path
    source: Path
    include_paths: tuple[Path, ...]
    digest: str
    config: DataMovement | Compute
    defines: tuple[tuple[str, str], ...]
    compile_args: tuple[int, ...]
    named_args: tuple[tuple[str, int], ...]
    cb_dtypes: tuple[tuple[int, DType], ...]
    arch: Arch
    dram_banks: int
    l1_banks: int

    @classmethod
    def of(cls, kernel: Kernel, info: DeviceInfo, cbs: Sequence[CircularBuffer]) -> "Recipe":
        cores = set(kernel.cores)
        return cls(
            kernel.root or kernel.source.parent,
            kernel.source,
            tuple(kernel.include_paths),
            kernel.digest,
            kernel.config,
            tuple(kernel.defines.items()),
            tuple(kernel.compile_args),
            tuple(kernel.named_args.items()),
            tuple((cb.index, cb.dtype) for cb in cbs if not cores.isdisjoint(cb.cores)),
            info.arch,
            info.dram_banks,
            info.cols * info.rows,
        )

    def portable(self, path: Path) -> str:
        """The path as the compiler, which runs in `root`, is given it. A copy of the sources then shares its builds."""
        path, root = path.absolute(), self.root.absolute()
        return str(path.relative_to(root) if path.is_relative_to(root) else path)

    def prologue(self) -> str:
        """What the compiler reads before the kernel's source. The user's defines come last, out of the API's way."""
        api = "xbench/common.h" if isinstance(self.config, Compute) else "api/dataflow/dataflow_api.h"
        ours = [f"#define {name} {value}" for name, value in self._macros().items()]
        theirs = [f"#define {name} " + value.replace("\n", " ") for name, value in self.defines]
        return "\n".join([*ours, f"#include <{api}>", '#line 1 "defines"', *theirs, ""])

    def _macros(self) -> dict[str, object]:
        dtypes = [dict(self.cb_dtypes).get(index) for index in range(self.arch.max_cbs)]
        return {
            **self.arch.macros(),
            "KERNEL_BUILD": 1,
            "NUM_DRAM_BANKS": self.dram_banks,
            "NUM_L1_BANKS": self.l1_banks,
            "KERNEL_COMPILE_TIME_ARGS": ",".join(map(str, self.compile_args)),
            "XBENCH_COMPILE_ARG_COUNT": len(self.compile_args),
            "XBENCH_NAMED_ARGS": ",".join(
                f"{{{json.dumps(name, ensure_ascii=False)},{value}}}" for name, value in self.named_args
            ),
            "XBENCH_CB_FORMATS": ",".join(str(_FORMATS[dtype] if dtype else _NO_FORMAT) for dtype in dtypes),
            "XBENCH_CB_TILE_BYTES": ",".join(str(tile_bytes(dtype) if dtype else _NO_TILE_BYTES) for dtype in dtypes),
            **self._processor_macros(),
        }

    def _processor_macros(self) -> dict[str, int]:
        config = self.config
        if isinstance(config, DataMovement):
            return {
                f"COMPILE_FOR_{config.processor.upper()}": 1,
                "NOC_INDEX": config.noc,
                "NOC_MODE": 0,
                "XBENCH_NOC": config.noc,
            }
        return {
            # One processor stands for all three threads, so no thread's code is left out in silence.
            **dict.fromkeys(("COMPILE_FOR_TRISC", "TRISC_UNPACK", "TRISC_MATH", "TRISC_PACK"), 1),
            "XBENCH_NOC": -1,
            "XBENCH_FIDELITY": _FIDELITIES[config.fidelity],
            "XBENCH_FP32_ACCUMULATION": int(config.fp32_accumulation),
            "XBENCH_FULL_SYNC": int(config.full_sync),
            "XBENCH_APPROXIMATE": int(config.approximate),
        }
