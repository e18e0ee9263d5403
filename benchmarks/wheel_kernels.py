"""Counts the data-movement kernels in the ttnn wheel that the emulator's headers and toolchain can build.

    python benchmarks/wheel_kernels.py [--every N] [--verbose]

It needs the rig (`make rig`), whose wheel it reads. A kernel's real compile-time args and defines come from C++ host
code that cannot be run here, so they are guessed, and a kernel counts if any guess builds. Some of the failures are
therefore the guesses' and not the headers'.
"""

import argparse
import os
import re
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from xbench.emu.toolchain import build
from xbench.errors import CompileError
from xbench.hardware.device_info import DeviceInfo, blackhole_coordinates
from xbench.hardware.program import READER, CircularBuffer, Kernel
from xbench.hardware.tensors import Core

INFO = DeviceInfo("emu", 0, "", "none", "modelled", *blackhole_coordinates(12, 10))
CORES = (Core(0, 0),)
CBS = tuple(CircularBuffer(f"c{index}", index, 1, 2048, "bfloat16", CORES) for index in range(64))
# Every arg gets the same value. Each is also a valid first word of an interleaved tensor's accessor.
GUESSES = (2, 0)
OUT_OF_SCOPE = {
    "generated bindings": re.compile(r"kernel_args\.h|\b(?:dfb|tensor|sem|args|scratch)::\w"),
    "fabric, sockets or Ethernet": re.compile(r"#include.*(?:fabric|socket|eth_|ethernet|erisc)"),
    "another chip": re.compile(r"#include.*(?:quasar/|tt-2xx|wormhole)"),
}
MOST_GUESSED_DEFINES = 12


def with_includes(source: Path, folders: tuple[Path, ...], seen: set[Path]) -> str:
    """The text of a kernel and of the ttnn helpers that it includes, without comments."""
    seen.add(source)
    text = re.sub(r"//[^\n]*|/\*.*?\*/", "", source.read_text(), flags=re.DOTALL)
    for name in re.findall(r'#include\s*["<](.+?)[">]', text):
        candidates = ((folder / name).resolve() for folder in (source.parent, *folders))
        found = next((path for path in candidates if path.is_file() and path.is_relative_to(folders[0])), None)
        if found and found not in seen:
            text += with_includes(found, folders, seen)
    return text


def first_error(source: Path, text: str, folders: tuple[Path, ...]) -> str | None:
    names = re.findall(r'get_named_compile_time_arg_val\(\s*"(\w+)"', text)
    errors = []
    for guess in GUESSES:
        defines: dict[str, str] = {}
        while True:
            named = dict.fromkeys(names, guess)
            kernel = Kernel("k", source, "", READER, CORES, defines, (guess,) * 200, named, (), {}, folders, folders[0])
            try:
                build(kernel, INFO, CBS)
                return None
            except CompileError as error:
                message = str(error).partition("compile: ")[2]
            # A name in capitals that the API does not claim is taken for one of the host's defines.
            wanted = set(re.findall(r"undeclared identifier '([A-Z][A-Z0-9_]+)'", message)) - defines.keys()
            wanted = {name for name in wanted if not name.startswith(("NOC_", "MEM_", "RISCV_"))}
            if not wanted or len(defines) > MOST_GUESSED_DEFINES:
                break
            defines = {**defines, **dict.fromkeys(wanted, str(guess))}
        errors.append(message.splitlines()[0])
        if "file not found" in message:
            break
    return errors[0]


def outcome(source: Path, folders: tuple[Path, ...]) -> tuple[str, str]:
    text = with_includes(source, folders, set())
    for reason, pattern in OUT_OF_SCOPE.items():
        if pattern.search(text):
            return f"out of scope: {reason}", ""
    error = first_error(source, text, folders)
    if error is None:
        return "built", ""
    if re.search("static assertion|constant expression|constexpr", error):
        return "the kernel rejects the guessed args", error
    return "not built", error


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--every", type=int, default=1, metavar="N", help="try only every Nth kernel")
    parser.add_argument("--verbose", action="store_true", help="print each failure")
    options = parser.parse_args()
    wheel = next(Path(__file__).resolve().parents[1].glob(".rig/lib/python3*/site-packages/ttnn"), None)
    if wheel is None:
        sys.exit("needs the ttnn wheel: run `make rig`")
    folders = (wheel / "ttnn", wheel, wheel / "ttnn/cpp")
    texts = {
        path: path.read_text()
        for path in sorted(folders[0].rglob("*.cpp"))
        if "compute" not in str(path.relative_to(wheel))
    }
    sources = [
        path for path, text in texts.items() if "kernel_main" in text and not re.search("#include.*compute", text)
    ]
    sources = sources[:: options.every]
    with tempfile.TemporaryDirectory() as cache, ThreadPoolExecutor(os.cpu_count()) as pool:
        os.environ.setdefault("XBENCH_CACHE", cache)
        outcomes = list(pool.map(lambda source: outcome(source, folders), sources))
    if options.verbose:
        for source, (kind, error) in zip(sources, outcomes, strict=True):
            if error:
                print(f"{kind}: {source.name}: {error}")
    counts = Counter(kind for kind, _ in outcomes)
    for kind, count in counts.most_common():
        print(f"{count:5}  {kind}")
    in_scope = sum(count for kind, count in counts.items() if not kind.startswith("out of scope"))
    print(f"built {counts['built']} of the {in_scope} kernels in scope (target: all that accept the guessed args)")


if __name__ == "__main__":
    main()
