"""Counts how many of a ttnn wheel's single-chip kernels the emulator builds, and says why each of the others fails.

    python benchmarks/wheel_kernels.py [TT_METAL ...] [--chip NAME] [--only REGEX] [--every N]

By default it takes the three versions that the tests use, which `make rig` installs. A kernel's args and defines come
from its op's host code, which needs tensors that suit the op. So they are guessed, and a kernel counts if it compiles
and links with any guess. A compute kernel must do so for all three threads. Nothing is run.
"""

import argparse
import contextlib
import os
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from kernel_guesses import GUESSES, Guess, defines_asked_for, usual_defines

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests import rig
from xbench.emu.model.chip import CHIPS
from xbench.emu.toolchain import build, tt_metal
from xbench.emu.toolchain.tt_metal import TtMetal
from xbench.errors import CompileError
from xbench.hardware.device_info import DeviceInfo
from xbench.hardware.program import WRITER, CircularBuffer, Compute, Kernel
from xbench.hardware.tensors import Core

TESTED = [rig.older_packages(rig.OLDEST), rig.older_packages(rig.BETWEEN), "pinned"]
CORES = (Core(0, 0),)
# The folders of ops for another chip, or for several.
LEFT_OUT = {"quasar", "ccl", "point_to_point"}
MOST_GUESSED_DEFINES = 24
BUILT, UNEXPLAINED = "built", "fails for another reason"
# By a kernel's first error.
REASONS = {
    "includes a file that the wheel lacks": "file not found",
    "uses the fabric between chips": "fabric",
    "turns down every guess at its args": (
        "static assertion|constant expression|constexpr|template argument|has a length of|named_args|does not fit"
    ),
    "needs a define that holds code or a type": '#error|^[^ ]+ "|expected "FILENAME"',
}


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


def kind_of(path: Path, text: str) -> str:
    in_folder = "compute" in path.parts or "compute" in path.name
    moves_data = re.search("#include.*dataflow_api", text)
    computes = re.search("#include.*(compute/|kernel_lib/eltwise|_compute)", text)
    return "compute" if (in_folder or computes) and not moves_data else "data movement"


def reason_of(error: str) -> str:
    return next((reason for reason, pattern in REASONS.items() if re.search(pattern, error)), UNEXPLAINED)


class Trial(NamedTuple):
    """Of one kernel."""

    source: Path
    text: str
    kind: str
    tree: TtMetal
    info: DeviceInfo
    scratch: Path

    def outcome(self) -> tuple[str, str]:
        errors, asked = [], set[str]()
        for guess in GUESSES[self.kind]:
            if (error := self._first_error(guess, asked)) is None:
                return BUILT, ""
            errors.append(error)
            if "file not found" in error:
                break
        # One failure that the guess does not explain counts against the emulator.
        error = next((error for error in errors if reason_of(error) == UNEXPLAINED), errors[0])
        return reason_of(error), error

    def _first_error(self, guess: Guess, asked: set[str]) -> str | None:
        """Adds to `asked` the defines that the kernel turns out to need."""
        config = Compute(fp32_accumulation=guess.fp32_accumulation) if self.kind == "compute" else WRITER
        cbs = [CircularBuffer(f"c{n}", n, 1, 2048, "bfloat16", CORES) for n in range(self.info.arch.max_cbs)]
        unit = f'{guess.bindings(self.text)}\n#include "{self.source}"\n{guess.entry(self.text)}\n'
        (wrapper := self.scratch / "kernel.cpp").write_text(unit)
        args, named, folders = guess.compile_args(), guess.named_args(self.text), (self.source.parent,)
        while True:
            defines = dict(guess.define(name, self.text) for name in sorted(asked)) | usual_defines(
                str(self.source), self.text
            )
            kernel = Kernel("k", wrapper, unit, config, CORES, defines, args, named, include_paths=folders)
            try:
                with open(os.devnull, "w") as log, contextlib.redirect_stdout(log):
                    build(kernel, self.info, cbs, self.tree)
                return None
            except CompileError as error:
                errors = str(error).partition("\n    ")[0].rpartition(" build failed.\n")[2]  # xbench's own words
                message = errors.removeprefix("kernel 'k' ").removeprefix("does not compile: ")
            if defines_asked_for(message) <= asked or len(asked) > MOST_GUESSED_DEFINES:
                return (
                    message.splitlines()[0].rpartition(f"{self.tree.root}/")[2].removeprefix(f"{self.source.parent}/")
                )
            asked |= defines_asked_for(message)


def count(tree: TtMetal, info: DeviceInfo, only: str, every: int, scratch: Path) -> None:
    sources = [path for path in sorted((tree.root / "ttnn/cpp").rglob("*.cpp")) if re.search(only, str(path))]
    kernels = [path for path in sources if re.search(r"void (kernel_main|MAIN)\b|TT_KERNEL void", path.read_text())]
    counts, left_out = Counter[tuple[str, str]](), 0
    for source in kernels[::every]:
        path, text = source.relative_to(tree.root), own_text(source, tree, set())
        kind = kind_of(path, source.read_text())
        if LEFT_OUT.intersection(path.parts):
            left_out += 1
            continue
        reason, error = Trial(source, text, kind, tree, info, scratch).outcome()
        counts[kind, reason] += 1
        if error:
            print(f"{path} {reason}: {error}", flush=True)
    print(f"\ntt-metal {tree.name}, apart from {left_out} kernels for Quasar or for several chips:")
    for (kind, reason), number in sorted(counts.items()):
        print(f"{number:5}  {kind}: {reason}")
    print(f"{sum(counts[kind, BUILT] for kind in GUESSES)} of {counts.total()} build.\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("trees", nargs="*", default=TESTED, metavar="TT_METAL", help="as for device.tt_metal")
    parser.add_argument("--chip", choices=list(CHIPS), default="p150")
    parser.add_argument("--only", default="", metavar="REGEX", help="try only the kernels whose paths match")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="try only every Nth kernel")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.trees:
            count(tt_metal.find(name), CHIPS[options.chip].info(), options.only, options.every, Path(scratch))


if __name__ == "__main__":
    main()
