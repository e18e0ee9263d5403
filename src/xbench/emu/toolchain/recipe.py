"""Everything about a kernel that decides what it compiles to, and the macros that say so."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from xbench.emu.toolchain import tables
from xbench.emu.toolchain.tt_metal import TtMetal
from xbench.hardware.arch import Arch
from xbench.hardware.device_info import DeviceInfo
from xbench.hardware.program import CircularBuffer, Compute, DataMovement, Kernel, OptLevel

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
    opt_level: OptLevel | None
    preamble: Path | None
    cb_formats: tuple[tuple[int, tables.CbFormat], ...]
    tt_metal: TtMetal | None
    arch: Arch
    dram_banks: int
    l1_banks: int

    @classmethod
    def of(cls, kernel: Kernel, info: DeviceInfo, cbs: Sequence[CircularBuffer], tt_metal: TtMetal | None) -> "Recipe":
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
            kernel.opt_level,
            kernel.preamble,
            tuple((cb.index, tables.CbFormat.of(cb)) for cb in cbs if not cores.isdisjoint(cb.cores)),
            tt_metal,
            info.arch,
            info.dram_banks,
            info.cols * info.rows,
        )

    @property
    def uses_llk(self) -> bool:
        """Whether it is built on tt-metal's own low-level library."""
        return self.tt_metal is not None and isinstance(self.config, Compute)

    @property
    def optimisation(self) -> list[str]:
        # Tenstorrent's GCC unrolls a loop only when asked, and so does the emulator's build unless a level says more.
        if self.opt_level in ("O3", "Ofast"):
            return [f"-{self.opt_level}"]
        return [f"-{self.opt_level or 'O2'}", "-fno-unroll-loops"]

    def portable(self, path: Path) -> str:
        """The path as the compiler, which runs in `root`, is given it. A copy of the sources then shares its builds."""
        path, root = path.absolute(), self.root.absolute()
        return str(path.relative_to(root) if path.is_relative_to(root) else path)

    def prologue(self) -> str:
        """What the compiler reads before the kernel's source. The user's defines come last, out of the API's way."""
        api = "api/compute/common_globals.h" if isinstance(self.config, Compute) else "api/dataflow/dataflow_api.h"
        ours = [f"#define {name} {value}" for name, value in self._macros().items()]
        theirs = [f"#define {name} " + value.replace("\n", " ") for name, value in self.defines]
        generated = [f'#include "{self.preamble}"'] if self.preamble else []
        return "\n".join([*ours, f"#include <{api}>", '#line 1 "defines"', *theirs, *generated, ""])

    def common_macros(self) -> dict[str, object]:
        """Those that all kernels of its kind share, on which a precompiled header may depend."""
        macros: dict[str, object] = {**self.arch.macros(), "KERNEL_BUILD": 1}
        if isinstance(self.config, Compute):
            # One processor stands for all three threads, so no thread's code is left out in silence.
            threads = [f"{kind}_{thread}" for kind in ("TRISC", "UCK_CHLKC") for thread in ("UNPACK", "MATH", "PACK")]
            macros |= dict.fromkeys(["COMPILE_FOR_TRISC", *threads], 1)
        if self.uses_llk:
            macros |= {"XBENCH_TT_METAL": 1, "TENSIX_FIRMWARE": 1}
        return macros

    def _macros(self) -> dict[str, object]:
        formats = dict(self.cb_formats)
        by_index = [formats.get(index, tables.CbFormat()) for index in range(self.arch.max_cbs)]
        return {
            **self.common_macros(),
            "NUM_DRAM_BANKS": self.dram_banks,
            "NUM_L1_BANKS": self.l1_banks,
            "KERNEL_COMPILE_TIME_ARGS": ",".join(map(str, self.compile_args)),
            "XBENCH_COMPILE_ARG_COUNT": len(self.compile_args),
            "XBENCH_NAMED_ARGS": ",".join(
                f"{{{json.dumps(name, ensure_ascii=False)},{value}}}" for name, value in self.named_args
            ),
            "XBENCH_CB_TABLES": tables.declarations(by_index, self.config),
            **self._processor_macros(),
        }

    def _processor_macros(self) -> dict[str, object]:
        config = self.config
        if isinstance(config, DataMovement):
            return {
                f"COMPILE_FOR_{config.processor.upper()}": 1,
                "NOC_INDEX": config.noc,
                "NOC_MODE": int(config.noc_mode == "dynamic"),
                "XBENCH_NOC": config.noc,
            }
        return {
            "XBENCH_NOC": -1,
            "XBENCH_FIDELITY": _FIDELITIES[config.fidelity],
            "XBENCH_FP32_ACCUMULATION": int(config.fp32_accumulation),
            "XBENCH_FULL_SYNC": int(config.full_sync),
            "XBENCH_APPROXIMATE": int(config.approximate),
            "XBENCH_PRECISE_BLOCK_FLOATS": int(config.bfp8_pack_precise),
            "XBENCH_UNPACK_TO_DEST": hex(self._unpacked_to_dest(config)),
        }

    def _unpacked_to_dest(self, config: Compute) -> int:
        """A bit for each such CB. The mode does nothing to any format but float32."""
        return sum(
            1 << index for index, cb in self.cb_formats if index in config.unpack_to_dest and cb.dtype == "float32"
        )
