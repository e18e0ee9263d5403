"""Runs clang and lld out of the ziglang package, and builds what all kernels share."""

import functools
import importlib.util
import os
import re
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path

from xbench.emu.toolchain import cache
from xbench.errors import MachineFailure
from xbench.paths import BUNDLED

HERE = Path(__file__).resolve().parent
API = HERE.parent / "include"
ABI = BUNDLED / "emulator" / "abi"
# Debug information names our files and zig's from here, so that the kernel's own can be told from them.
LIBRARY_PREFIX = "/xbench"

_BUILD_SUFFIXES = {".h", ".cpp", ".ld"}
# It has no C++ names. Its atomic updates lock only the processor's own RAM, so they would not be atomic in L1.
_IN_COMPILER_RT = re.compile(r"(?!__sync_|__atomic_(?!load|store))\w+")
_NO_ROOM = re.compile("No space left on device|Disk quota exceeded")
_LIBCXX_SETTINGS = (
    "ABI_NAMESPACE=__1",
    "ABI_VERSION=1",
    "ASSERTION_SEMANTIC_DEFAULT=_LIBCPP_ASSERTION_SEMANTIC_IGNORE",
    "HARDENING_MODE=_LIBCPP_HARDENING_MODE_NONE",
    "DISABLE_VISIBILITY_ANNOTATIONS",
    "HAS_MUSL_LIBC=1",
    "PSTL_BACKEND_SERIAL",
    *(
        f"HAS_{feature}=0"
        for feature in (
            *("FILESYSTEM", "LOCALIZATION", "MONOTONIC_CLOCK", "RANDOM_DEVICE", "TERMINAL", "THREADS"),
            *("TIME_ZONE_DATABASE", "UNICODE", "VENDOR_AVAILABILITY_ANNOTATIONS", "WIDE_CHARACTERS"),
        )
    ),
)
_SYSTEM_HEADERS = ("libcxx/include", "include", "libc/include/riscv32-linux-musl", "libc/include/generic-musl")
_FLAGS = (
    *("-target", "riscv32-unknown-linux-musl", "-march=rv32im", "-mabi=ilp32", "-fno-pic", "-nostdinc", "-std=c++20"),
    *("-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics", "-fno-c++-static-destructors", "-fno-stack-protector"),
    *("-fno-asynchronous-unwind-tables", "-fno-unwind-tables", "-ffunction-sections", "-fdata-sections"),
    "-msmall-data-limit=8",
    # L1 starts at address 0, kernels view it through any type, and a loop that never ends must still be there.
    *("-fno-delete-null-pointer-checks", "-fno-strict-aliasing", "-fno-finite-loops", "-fno-strict-return"),
    # Without tail calls, `ra` inside a library routine leads to the line that called it.
    *("-fno-optimize-sibling-calls", "-gdwarf-4", "-gline-tables-only", "-fdebug-compilation-dir=."),
    # This also lets through what clang refuses by default and GCC takes. card_warnings.py picks those that count.
    "-Wno-everything",
    *("-fno-caret-diagnostics", "-fno-color-diagnostics", "-ferror-limit=200", "-ftemplate-backtrace-limit=0"),
    *("-D_GNU_SOURCE", "-D_LIBCPP_REMOVE_TRANSITIVE_INCLUDES"),
    *(f"-D_LIBCPP_{setting}" for setting in _LIBCXX_SETTINGS),
)
# The linker does all the optimising.
TO_BITCODE = ("-c", "-flto", "-Xclang", "-disable-llvm-passes")
_LINK_FLAGS = (
    *("--threads=1", "--gc-sections", "-n", "--relax-gp", "--discard-all"),
    "-mllvm=-trap-unreachable",
    # What only an ASSERT or a DPRINT needs must stay with it, out of the way of the loop that it is in.
    *("-mllvm=-disable-hoisting-to-hotter-blocks=all", "-mllvm=-force-loop-cold-block"),
    # The same call on two lines must stay two, or its instructions would have neither line.
    *(f"-mllvm=-{each}=false" for each in ("enable-tail-merge", "simplifycfg-hoist-common", "simplifycfg-sink-common")),
)
_running: set[subprocess.Popen[str]] = set()


class ToolFailed(Exception):
    """Holds what the tool printed."""


@functools.cache
def home() -> Path:
    spec = importlib.util.find_spec("ziglang")
    if spec is None or spec.origin is None:
        raise MachineFailure("the emulator compiles kernels with the ziglang package, which is not installed")
    return Path(spec.origin).resolve().parent


def libraries() -> tuple[Path, ...]:
    """The folders whose files are not the kernel's own."""
    return API, HERE, ABI, home(), cache.folder() / "shared", cache.folder() / "scratch"


@functools.cache
def identity() -> str:
    """Changes with zig, and with any file of ours that takes part in a build."""
    ours = [
        (top, path) for top in (API, ABI, HERE) for path in sorted(top.rglob("*")) if path.suffix in _BUILD_SUFFIXES
    ]
    contents = (part for top, path in ours for part in (str(path.relative_to(top)), path.read_bytes()))
    return cache.digest(_zig_identity(), *_FLAGS, *_LINK_FLAGS, *contents)


@functools.cache
def _zig_identity() -> str:
    from importlib.metadata import version

    return f"{version('ziglang')} {(home() / 'zig').stat().st_size}"


def link(bitcode: Path, options: Sequence[str], output: Path) -> None:
    """The linker optimises the kernel as a whole program, as a card's does."""
    runtime = cache.shared(f"runtime-{identity()}.o", _build_runtime)
    command = ["ld.lld", *_LINK_FLAGS, "-T", HERE / "kernel.ld", "-o", output, runtime]
    compiled = output.with_suffix(".o")
    try:
        _run([*command, *options, f"--lto-obj-path={compiled}", bitcode])
    except ToolFailed as failure:
        missing = re.findall("undefined symbol: (.*)", str(failure))
        if not missing or not all(map(_IN_COMPILER_RT.fullmatch, missing)):
            raise
        _run([*command, compiled, cache.shared(f"compiler-rt-{cache.digest(_zig_identity())}.a", _build_compiler_rt)])


def stop_tools() -> None:
    for tool in list(_running):
        tool.kill()


def _build_runtime(output: Path) -> None:
    clang(["-c", "-O2", "-fno-unroll-loops", "-fno-builtin", HERE / "runtime.cpp", "-o", output])


def _build_compiler_rt(output: Path) -> None:
    target = ["-target", "riscv32-freestanding-none", "-mcpu", "generic_rv32+m", "-OReleaseSmall"]
    options = ["-fstrip", "-fno-compiler-rt", "-fno-builtin", "-ffunction-sections", "-fdata-sections"]
    caches = ["--cache-dir", output.parent, "--global-cache-dir", output.parent]
    _run(["build-lib", home() / "lib" / "compiler_rt.zig", *target, *options, *caches, f"-femit-bin={output}"])


def clang(arguments: Sequence[object], cwd: Path | None = None) -> str:
    prefixes = [f"-ffile-prefix-map={folder}={LIBRARY_PREFIX}" for folder in libraries()]
    ours = [f"-I{API}", f"-idirafter{ABI}", f'-DXBENCH_LIBRARY="{LIBRARY_PREFIX}/"']
    return plain_clang([*ours, *prefixes, *arguments], cwd)


def plain_clang(arguments: Sequence[object], cwd: Path | None = None) -> str:
    """Without the emulator's headers."""
    system = (f"-isystem{home() / 'lib' / folder}" for folder in _SYSTEM_HEADERS)
    return _run(["clang", *_FLAGS, *system, *arguments], cwd)


def _run(arguments: Sequence[object], cwd: Path | None = None) -> str:
    # Variables such as CPATH would change a build without changing its key.
    environment = {name: os.environ[name] for name in ("HOME", "TMPDIR") if name in os.environ}
    with subprocess.Popen(
        [home() / "zig", *map(str, arguments)],
        cwd=cwd,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    ) as tool:
        _running.add(tool)
        try:
            output, _ = tool.communicate()
        finally:
            _running.discard(tool)
            tool.kill()
    if tool.returncode == -signal.SIGKILL or _NO_ROOM.search(output):
        raise MachineFailure(f"the compiler could not finish: {output.strip() or 'it was killed, perhaps for memory'}")
    if tool.returncode:
        raise ToolFailed(output or f"zig {arguments[0]} ended with status {tool.returncode}")
    return output
