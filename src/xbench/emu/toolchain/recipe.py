"""All that decides what one processor's part of a kernel compiles to, in the form that ttnn gives its compiler."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from xbench.emu.toolchain import tables
from xbench.emu.toolchain.tt_metal import TtMetal
from xbench.hardware.arch import Arch
from xbench.hardware.device_info import DeviceInfo
from xbench.hardware.program import CircularBuffer, Compute, DataMovement, Kernel, OptLevel

THREADS = ("unpack", "math", "pack")
DESCRIPTORS = "chlkc_descriptors.h"
DESCRIPTORS_OF_TTNN = "descriptors.txt"  # beside the preamble, where no #include finds it
PROLOGUE = "xbench_prologue.h"
_DEFERRED = '#include "xbench/precompiled/deferred.h"\n'
# In tt-metal's order.
_PROCESSORS = ("brisc", "ncrisc", *THREADS)
# What kernels call the host, and the register in which the firmware answers the dispatcher.
_PCIE = {"blackhole": (19, 24), "wormhole_b0": (0, 3)}
_DISPATCH_MESSAGE = 0xFFB70438


class Recipe(NamedTuple):
    processor: str  # brisc, ncrisc, or one of THREADS
    root: Path
    source: Path
    include_paths: tuple[Path, ...]
    digest: str
    config: DataMovement | Compute
    defines: tuple[tuple[str, str], ...]
    compile_args: tuple[int, ...]
    named_args: tuple[tuple[str, int], ...]
    opt_level: OptLevel
    preamble: Path | None
    cb_formats: tuple[tuple[int, tables.CbFormat], ...]
    tree: TtMetal
    arch: Arch
    dram_banks: int
    l1_banks: int
    inlines_all: bool  # only if the LLK is inlined does a pc lead to the kernel's own line

    @classmethod
    def all_of(cls, kernel: Kernel, info: DeviceInfo, cbs: Sequence[CircularBuffer], tree: TtMetal) -> list["Recipe"]:
        cores, computes = set(kernel.cores), isinstance(kernel.config, Compute)
        shared = (
            kernel.root or kernel.source.parent,
            kernel.source,
            tuple(kernel.include_paths),
            kernel.digest,
            kernel.config,
            tuple(kernel.defines.items()),
            tuple(kernel.compile_args),
            tuple(kernel.named_args.items()),
            kernel.opt_level or ("O3" if computes else "O2"),
            kernel.preamble,
            tuple((cb.index, tables.CbFormat.of(cb)) for cb in cbs if not cores.isdisjoint(cb.cores)),
            tree,
            info.arch,
            info.dram_banks,
            info.cols * info.rows,
            computes,
        )
        return [cls._make((name, *shared)) for name in (THREADS if computes else [kernel.config.processor])]

    @property
    def computes(self) -> bool:
        return self.processor in THREADS

    @property
    def compiler_options(self) -> list[str]:
        # Below O3, Tenstorrent's GCC unrolls a loop only when asked.
        return [f"-{self.opt_level}", *([] if self.opt_level in ("O3", "Ofast") else ["-fno-unroll-loops"])]

    @property
    def tuning(self) -> list[str]:
        # GCC unrolls at most 16 turns unasked.
        inlining = ["-inline-threshold=1000000", "-inline-cold-callsite-threshold=1000000"] if self.inlines_all else []
        settings = ["-unroll-full-max-count=16", *inlining]
        return [word for each in settings for word in ("-mllvm", each)]

    @property
    def linker_options(self) -> list[str]:
        return [f"--lto-newpm-passes=globaldce,default<{self.opt_level.replace('Ofast', 'O3')}>", *self.tuning]

    def portable(self, path: Path) -> str:
        """The path as the compiler, which runs in `root`, is given it. A copy of the sources then shares its builds."""
        path, root = path.absolute(), self.root.absolute()
        return str(path.relative_to(root) if path.is_relative_to(root) else path)

    def common_macros(self) -> dict[str, object]:
        """Those that all kernels for this processor share, so that a precompiled header may depend on them."""
        macros: dict[str, object] = {
            self.arch.define: 1,
            "TENSIX_FIRMWARE": 1,
            "KERNEL_BUILD": 1,
            "LOCAL_MEM_EN": 0,
            "XBENCH_CBS": self.arch.max_cbs,
            "PROGRAMMABLE_CORE_TYPE": 0,
            "PROCESSOR_INDEX": _PROCESSORS.index(self.processor),
            "DISPATCH_MESSAGE_ADDR": _DISPATCH_MESSAGE,
            **dict(zip(("PCIE_NOC_X", "PCIE_NOC_Y"), _PCIE[self.arch.name], strict=True)),
            **_bank_macros("DRAM", self.dram_banks),
            **_bank_macros("L1", self.l1_banks),
        }
        name = self.processor.upper()
        if isinstance(self.config, DataMovement):
            is_dynamic = self.config.noc_mode == "dynamic"
            return macros | {f"COMPILE_FOR_{name}": 1, "NOC_INDEX": self.config.noc, "NOC_MODE": int(is_dynamic)}
        return macros | {
            "COMPILE_FOR_TRISC": THREADS.index(self.processor),
            f"UCK_CHLKC_{name}": 1,
            "NOC_MODE": 0,
            f"__riscv_xtttensix{'bh' if self.arch.name == 'blackhole' else 'wh'}": 1,
        }

    @property
    def generated_names(self) -> tuple[str, ...]:
        unit = f"chlkc_{self.processor}.cpp" if self.computes else "kernel_includes.hpp"
        return PROLOGUE, "defines_generated.h", DESCRIPTORS, unit

    def generated(self) -> dict[str, str]:
        """The files that ttnn writes for a kernel, and PROLOGUE, which has the rest of its macros."""
        macros = {"KERNEL_COMPILE_TIME_ARGS": ",".join(map(str, self.compile_args))}
        if self.named_args:
            pairs = (f"{{{json.dumps(name, ensure_ascii=False)},{value}}}" for name, value in sorted(self.named_args))
            macros["KERNEL_COMPILE_TIME_ARG_MAP"] = ",".join(pairs)
        unit = [f'#include "{path}"\n' for path in (self.preamble, self.portable(self.source)) if path]
        prologue = f'{_definitions(macros.items())}{_DEFERRED}#line 1 "defines"\n{_definitions(self.defines)}'
        return dict(zip(self.generated_names, (prologue, "", self._descriptors(), "".join(unit)), strict=True))

    def _descriptors(self) -> str:
        if self.preamble and (from_ttnn := self.preamble.with_name(DESCRIPTORS_OF_TTNN)).exists():
            # Older versions have wider formats than the precompiled headers declare.
            return from_ttnn.read_text().replace("std::int32_t", "uint8_t")
        formats = dict(self.cb_formats)
        by_index = [formats.get(index, tables.CbFormat()) for index in range(self.arch.max_cbs)]
        return tables.descriptors(by_index, self.config, self.processor, self.tree)


def _definitions(macros: Iterable[tuple[str, object]]) -> str:
    return "".join(f"#define {name} " + str(value).replace("\n", " ") + "\n" for name, value in macros)


def _bank_macros(memory: str, banks: int) -> dict[str, int]:
    if banks & (banks - 1):
        return {f"NUM_{memory}_BANKS": banks, f"IS_NOT_POW2_NUM_{memory}_BANKS": 1}
    return {f"NUM_{memory}_BANKS": banks, f"LOG_BASE_2_OF_NUM_{memory}_BANKS": banks.bit_length() - 1}
