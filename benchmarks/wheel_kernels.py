"""Counts the kernels in the ttnn wheel that the emulator's headers and toolchain can build.

    python benchmarks/wheel_kernels.py [compute|dataflow] [--tt-metal FOLDER] [--chip NAME] [--only REGEX] [--verbose]

By default it reads the rig's wheel (`make rig`). A kernel's real compile-time args and defines come from C++ host code
that cannot be run here, so they are guessed, and a kernel counts if any guess builds.
"""

import argparse
import contextlib
import io
import os
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from xbench.emu.model.chip import CHIPS
from xbench.emu.toolchain import build, tt_metal
from xbench.emu.toolchain.tt_metal import TtMetal
from xbench.errors import CompileError
from xbench.hardware.device_info import DeviceInfo
from xbench.hardware.program import READER, CircularBuffer, Compute, DataMovement, Kernel
from xbench.hardware.tensors import Core

RIG_WHEEL = next(Path(__file__).resolve().parents[1].glob(".rig/lib/python3*/site-packages/ttnn"), None)
CORES = (Core(0, 0),)
GENERATED = re.compile(r"kernel_args\.h|\b(?:dfb|tensor|sem|args|scratch)::\w")
FABRIC = re.compile(r"#include.*(?:fabric[/_.]|socket|eth_|ethernet|erisc)")
# The errors by which a kernel turns down an arg's value, or asks for a define that holds code.
REJECTION = re.compile(
    'static assertion|constant expression|constexpr|template argument|has a length of|named_args|#error|^[^ ]+ "'
)
MOST_GUESSED_DEFINES = 24

# What the host passes for these defines in one of its configurations. Any other define gets the guess, a number.
USUAL_DEFINES = {
    "ADDCMUL_DATA_FORMAT": "DataFormat::Int32",
    "BCAST_DIM": "BroadcastType::ROW",
    "BCAST_LLKOP": "EltwiseBinaryType::ELWADD",
    "BCAST_OP": "add_tiles_bcast",
    "BF16_ROUNDING_MODE": "ckernel::DstRoundingMode::NearestEven",
    "BINARY_OP": "add_tiles",
    "BINARY_OP_TYPE": "EltwiseBinaryType::ELWADD",
    "BINARY_SFPU_INIT": "add_binary_tile_init();",
    "BINARY_SFPU_OP": "add_binary_tile",
    "CHAIN_BCAST_DIM": "compute_kernel_lib::BroadcastDim::Row",
    "CHAIN_BCAST_OP": "compute_kernel_lib::BinaryFpuOp::Add",
    "COPY_DEST_DATA_FORMAT": "DataFormat::Float32",
    "ELTWISE_OP": "add_tiles",
    "ELTWISE_OP_TYPE": "EltwiseBinaryType::ELWADD",
    "EXP_APPROX_MODE": "false",
    "REDUCE_DIM": "ReduceDim::REDUCE_ROW",
    "REDUCE_OP": "PoolType::SUM",
    "TERNARY_SFPU_OP_FUNC": "where_tile<DataFormat::Float16_b>",
    "TERNARY_SFPU_OP_INIT": "where_tile_init",
    "TYPECAST_LLK": "typecast_tile<5, 30>",
    "TYPECAST_LLK_INIT": "typecast_tile_init<5, 30>",
    "WHERE_DATA_FORMAT": "Float16_b",
}
# More of them, for the kernels whose paths hold these words.
FAMILY_DEFINES = {
    "binary_ng/": {
        **{f"PROCESS_{part}_ACTIVATIONS(i)": "" for part in ("LHS", "RHS", "POST")},
        "BCAST_INPUT": "0",
        "SRC_BCAST": "1",
    },
    "eltwise_binary_sfpu_kernel": {"BINARY_SFPU_OP": "add_binary_tile(0, 1, 0);"},
    "eltwise_where": {"BINARY_SFPU_INIT": "where_tile_init();", "BINARY_SFPU_OP": "where_tile<DataFormat::Float16_b>"},
    "pool/generic/": {"REDUCE_DIM": "ReduceDim::REDUCE_COL", "REDUCE_OP": "PoolType::MAX"},
    "ternary_addc_ops": {
        "TERNARY_SFPU_OP_FUNC": "addcmul_tile<DataFormat::Float16_b>",
        "TERNARY_SFPU_OP_INIT": "addcmul_tile_init",
    },
}


class Guess(NamedTuple):
    value: int
    counting: bool = False  # arg i is `value + i`, within the CBs' indices, for kernels whose CBs must differ

    def args(self, count: int) -> list[int]:
        return [(self.value + index * self.counting) % 32 for index in range(count)]


# 2 and 0 are also valid first words of an interleaved tensor's accessor.
GUESSES = {"dataflow": (Guess(2), Guess(0)), "compute": (Guess(1), Guess(1, counting=True), Guess(2), Guess(0))}


def own_text(source: Path, tree: TtMetal, seen: set[Path]) -> str:
    """Of a kernel and of the operations' helpers that it includes, without comments."""
    seen.add(source)
    text = re.sub(r"//[^\n]*|/\*.*?\*/", "", source.read_text(), flags=re.DOTALL)
    for name in re.findall(r'#include\s*["<](.+?)[">]', text):
        folders = (source.parent, tree.root, tree.root / "ttnn", tree.root / "ttnn/cpp")
        found = next((path for folder in folders if (path := (folder / name).resolve()).is_file()), None)
        if found and found not in seen and found.is_relative_to(tree.root / "ttnn") and "kernel_lib" not in found.parts:
            text += own_text(found, tree, seen)
    return text


def kind_of(source: Path, tree: TtMetal) -> str:
    text = source.read_text()
    in_folder = "compute" in source.relative_to(tree.root).parts or "compute" in source.name
    moves_data = re.search("#include.*dataflow_api", text)
    computes = re.search("#include.*(api/compute|kernel_lib/eltwise|_compute)", text)
    return "compute" if (in_folder or computes) and not moves_data else "dataflow"


class Trial(NamedTuple):
    tree: TtMetal
    info: DeviceInfo
    kind: str

    def outcome(self, source: Path) -> tuple[str, str]:
        text = own_text(source, self.tree, set())
        if GENERATED.search(text):
            return "out of scope: generated bindings", ""
        if "quasar" in source.parts:
            return "out of scope: another chip", ""
        if self.kind == "dataflow" and FABRIC.search(text):
            return "out of scope: fabric, sockets or Ethernet", ""
        errors = []
        for guess in GUESSES[self.kind]:
            if (error := self.first_error(source, text, guess)) is None:
                return "built", ""
            errors.append(error)
            if "file not found" in error:
                break
        # One failure that the guess does not explain counts against the emulator.
        if unexplained := [error for error in errors if not REJECTION.search(error)]:
            return "not built", unexplained[0]
        return "the kernel rejects the guessed args", errors[0]

    def first_error(self, source: Path, text: str, guess: Guess) -> str | None:
        names = list(dict.fromkeys(re.findall(r'get_named_compile_time_arg_val\(\s*"(\w+)"', text)))
        named, args = dict(zip(names, guess.args(len(names)), strict=True)), tuple(guess.args(200))
        config: Compute | DataMovement = Compute() if self.kind == "compute" else READER
        cbs = [CircularBuffer(f"c{n}", n, 1, 2048, "bfloat16", CORES) for n in range(self.info.arch.max_cbs)]
        undeclared = set(re.findall(r"\w+", text)) - set(re.findall(r"constexpr \w+ (\w+)", text))
        defines = {name: value for name, value in USUAL_DEFINES.items() if name in undeclared}
        for family, more in FAMILY_DEFINES.items():
            defines |= more if family in str(source) else {}
        while True:
            kernel = Kernel("k", source, "", config, CORES, defines, args, named, root=self.tree.root)
            try:
                build(kernel, self.info, cbs, self.tree)
                return None
            except CompileError as error:
                message = str(error).partition(": ")[2]
            # A name in capitals that the API does not claim is taken for one of the host's defines.
            wanted = set(re.findall(r"undeclared identifier '([A-Z][A-Z0-9_]+)'", message)) - defines.keys()
            wanted = {name for name in wanted if not name.startswith(("NOC_", "MEM_", "RISCV_", "TT", "SFPU_UNARY"))}
            if not wanted or len(defines) > MOST_GUESSED_DEFINES:
                return message.splitlines()[0]
            defines = {**defines, **dict.fromkeys(wanted, str(guess.value))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("kind", nargs="?", choices=list(GUESSES), default="compute")
    parser.add_argument("--tt-metal", default=RIG_WHEEL, metavar="FOLDER")
    parser.add_argument("--chip", choices=list(CHIPS), default="p150")
    parser.add_argument("--only", default="", metavar="REGEX", help="try only the kernels whose paths match")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="try only every Nth kernel")
    parser.add_argument("--verbose", action="store_true", help="print each failure")
    options = parser.parse_args()
    if (tree := tt_metal.find(options.tt_metal)) is None:
        parser.error("needs the ttnn wheel: run `make rig`, or give --tt-metal")
    sources = [
        path
        for path in sorted((tree.root / "ttnn").rglob("*.cpp"))
        if re.search(options.only, str(path)) and "kernel_main" in path.read_text()
        if kind_of(path, tree) == options.kind
    ][:: options.every]
    trial = Trial(tree, CHIPS[options.chip].info(), options.kind)
    with contextlib.redirect_stdout(io.StringIO()), ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = list(pool.map(trial.outcome, sources))
    if options.verbose:
        for source, (kind, error) in zip(sources, outcomes, strict=True):
            if error:
                print(f"{kind}: {source.relative_to(tree.root)}: {error}")
    counts = Counter(kind for kind, _ in outcomes)
    for kind, count in counts.most_common():
        print(f"{count:5}  {kind}")
    print(f"built {counts['built']} of the {counts['built'] + counts['not built']} that accept the guessed args")


if __name__ == "__main__":
    main()
