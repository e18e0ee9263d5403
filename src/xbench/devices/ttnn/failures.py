"""ttnn's exceptions, which run to pages, as short reasons. The whole text stays in the log."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from xbench.devices.ttnn.plain_paths import plain_folder
from xbench.errors import CompileError, DeviceTimeout, Invalid, MachineFailure, PointFailure
from xbench.hardware.program import Kernel

# nanobind maps C++ exceptions to these.
TTNN_ERRORS = (RuntimeError, ValueError, IndexError, OverflowError, MemoryError)
MAX_REASON_CHARS = 500
# Later errors mostly follow from the first.
MAX_COMPILER_ERRORS = 3
BACKTRACE = re.compile(r"\n(?:backtrace|Location):")
BUILD_FAILURE = re.compile(r"(build|compile|link) fail|Failed to generate binaries")
MACHINE_TROUBLE = re.compile(
    "No space left on device|Disk quota exceeded|Read-only file system|Killed signal terminated program"
    r"|riscv-tt-elf-g\+\+: (?:not found|No such file)"
)
TOO_LARGE = re.compile(r"too large for kernel config buffer|overflows region")
DEVICE_TIMEOUT = "TIMEOUT: device timeout"
COMPILER_ERROR = re.compile(r"\berror: |undefined reference|overflow|will not fit")


class NoStamps(Invalid):
    """Nothing has run, so the program may still be launched without them."""


def _without_frame(error: Exception) -> str:
    """tt-metal and its driver put a message between a source position and a backtrace."""
    return BACKTRACE.split(str(error))[0].rpartition("\ninfo:\n")[2]


def reason(error: Exception) -> str:
    text = " ".join(_without_frame(error).split())
    return text if len(text) <= MAX_REASON_CHARS else f"{text[:MAX_REASON_CHARS]}..."


def point_failure(error: Exception, doing: str, kernels: Sequence[Kernel] = ()) -> PointFailure:
    if DEVICE_TIMEOUT in str(error):
        return DeviceTimeout(f"ttnn could not {doing}: {reason(error)}")
    if trouble := MACHINE_TROUBLE.search(_without_frame(error)):
        return MachineFailure(
            f"ttnn could not {doing}, through no fault of the kernels ({trouble[0]}): {reason(error)}"
        )
    if not BUILD_FAILURE.search(str(error)):
        return Invalid(f"ttnn could not {doing}: {reason(error)}")
    lines = _without_frame(error).splitlines()
    errors = list(dict.fromkeys(line.split("Log: ")[-1].strip() for line in lines if COMPILER_ERROR.search(line)))
    text = "\n".join(errors[:MAX_COMPILER_ERRORS]) or reason(error)
    for folder in {folder for kernel in kernels for folder in (kernel.source.parent, *kernel.include_paths)}:
        text = text.replace(str(plain_folder(folder)), str(folder))
    for root in {kernel.root for kernel in kernels if kernel.root}:
        text = text.replace(f"{root}/", "")
    return CompileError(f"a kernel does not compile:\n{text}")


@contextmanager
def ending_the_point(doing: str, kernels: Sequence[Kernel] = ()) -> Iterator[None]:
    try:
        yield
    except TTNN_ERRORS as error:
        raise point_failure(error, doing, kernels) from error
