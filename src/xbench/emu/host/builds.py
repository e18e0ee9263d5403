"""What ttnn asked its compiler for, as one processor's build folder records it."""

import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from xbench.emu.host.compiler import COMMAND_FILE
from xbench.emu.toolchain import cache
from xbench.emu.toolchain.recipe import DESCRIPTORS, DESCRIPTORS_OF_TTNN
from xbench.hardware.dtypes import DTYPES
from xbench.hardware.program import Compute, DataMovement

# ttnn's build adds these to every kernel, and the emulator's makes its own.
_OF_EVERY_BUILD = re.compile(
    r"(IS_NOT_POW2|LOG_BASE_2_OF)_NUM_|NUM_(DRAM|L1)_BANKS|PCIE_NOC|TENSIX_FIRMWARE|LOCAL_MEM_EN|PROCESSOR_INDEX"
    r"|UCK_CHLKC|COMPILE_FOR|PROGRAMMABLE_CORE|ARCH_|DISPATCH_MESSAGE|KERNEL_BUILD|NOC_INDEX|NOC_MODE|FULL_KERNEL_NAME"
    r"|KERNEL_COMPILE_TIME_ARG"
)
_FIDELITIES: dict[int, Any] = {0: "LoFi", 2: "HiFi2", 3: "HiFi3", 4: "HiFi4"}
_SOURCE = re.compile(r'^#include "(/.+)"$', re.MULTILINE)
_DEFINES, _NAMED_ARGS = "defines_generated.h", "named_ct_arg_map_generated.h"


class Build(NamedTuple):
    name: str
    source: Path
    preamble: Path
    include_paths: tuple[Path, ...]
    config: DataMovement | Compute
    defines: dict[str, str]
    compile_args: tuple[int, ...]
    named_args: dict[str, int]
    opt_level: Any  # None for the processor's default
    tables: dict[str, list[int]]  # of CBs' formats and tiles, by index


def read_command(folder: Path) -> tuple[dict[str, str], Any, list[str]]:
    """Its macros, its level of optimisation unless that is the default, and all its words."""
    words = os.fsdecode((folder / COMMAND_FILE).read_bytes()).split("\0")
    macros = {
        name: value if is_set else "1" for name, is_set, value in (w[2:].partition("=") for w in words if w[:2] == "-D")
    }
    if (file := folder.parent / _DEFINES).exists():
        macros |= dict(re.findall(r"^#define (\S+) ?(.*)$", file.read_text(), re.MULTILINE))
    level = next(word[1:] for word in words if word.startswith("-O"))
    return macros, None if level == ("O3" if folder.name.startswith("trisc") else "O2") else level, words


def read_build(folder: Path) -> Build:
    top, (macros, opt_level, words) = folder.parent, read_command(folder)
    described = (top / DESCRIPTORS).read_text()
    tables = {
        name: list(map(int, re.findall(r"\d+", values)))
        for name, values in re.findall(r"(\w+)\[\d+\] = \{([\d,\s]+)", described)
    }
    config: DataMovement | Compute
    if folder.name.startswith("trisc"):
        unit, config = (
            (top / "chlkc_math.cpp").read_text().replace("#define TRISC_MATH", ""),
            _compute(described, tables),
        )
    else:
        fields: Any = folder.name, int(macros["NOC_INDEX"]), "dynamic" if int(macros["NOC_MODE"]) else "dedicated"
        unit, config = (top / "kernel_includes.hpp").read_text(), DataMovement(*fields)
    named = (
        (top / _NAMED_ARGS).read_text()
        if (top / _NAMED_ARGS).exists()
        else macros.get("KERNEL_COMPILE_TIME_ARG_MAP", "")
    )
    source = _SOURCE.search(unit)
    generated = _kept(top, unit[: source.start()] if source else "", "" if source else unit)
    # The folders before these are tt-metal's.
    folders = [word[2:] for word in words if word.startswith("-I")]
    own = folders[max(n for n, name in enumerate(folders) if "hw/firmware/src" in name) + 1 :]
    return Build(
        top.parent.name,
        Path(source[1]).resolve() if source else generated / "inline.cpp",
        generated / "preamble.h",
        tuple(Path(name).resolve() for name in own),
        config,
        {name: value for name, value in macros.items() if not _OF_EVERY_BUILD.match(name)},
        tuple(int(word.rstrip("uU"), 0) for word in macros.get("KERNEL_COMPILE_TIME_ARGS", "").split(",") if word),
        {name: int(value) for name, value in re.findall(r'\{"([^"]+)", ?(\d+)', named)},
        opt_level,
        tables,
    )


def _kept(top: Path, preamble: str, inline: str) -> Path:
    """A folder with ttnn's generated headers that is the same in every run, so that the kernel cache serves."""
    files = {file.name: file.read_text() for file in sorted(top.glob("*_generated.h")) if file.name != _NAMED_ARGS}
    files |= {_DEFINES: "", "preamble.h": preamble, "inline.cpp": inline}
    # Its name identifies the kernel's source, of which the formats of CBs are no part.
    name = f"generated-{cache.digest(*files, *files.values())}"
    files[DESCRIPTORS_OF_TTNN] = (top / DESCRIPTORS).read_text()

    def write(folder: Path) -> None:
        (folder / name).mkdir(parents=True)
        for file, text in files.items():
            (folder / name / file).write_text(text)

    return cache.shared(f"ttnn-{cache.digest(name, files[DESCRIPTORS_OF_TTNN])}", write) / name


def _compute(described: str, tables: dict[str, list[int]]) -> Compute:
    float32, bfloat16 = DTYPES["float32"].code, DTYPES["bfloat16"].code
    blocks = [form.code for form in DTYPES.values() if form.is_block]
    in_l1, unpacked, packed = (tables[f"{name}_format"] for name in ("unpack_src", "unpack_dst", "pack_src"))
    [fidelity, *_] = re.findall(r"MATH_FIDELITY = \D*(\d+)", described)
    return Compute(
        _FIDELITIES[int(fidelity)],
        fp32_accumulation="DST_ACCUM_MODE = true" in described,
        full_sync="SyncFull" in described,
        approximate="APPROX = true" in described,
        bfp8_pack_precise=any(a in blocks and b in (float32, bfloat16) for a, b in zip(in_l1, packed, strict=False)),
        unpack_to_dest=tuple(
            n for n, pair in enumerate(zip(in_l1, unpacked, strict=True)) if pair == (float32, float32)
        ),
    )
