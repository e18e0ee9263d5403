"""tt-metal's environment variables that change what a launch is, or what its time means."""

import os

from xbench.devices.ttnn import profiler, simulators
from xbench.errors import NoDevice

# With any of these, what answers for the card is not one, or does not run the kernels.
NOT_A_CARD = (
    simulators.SIMULATOR_VARIABLE,
    "TT_METAL_MOCK_CLUSTER_DESC_PATH",
    "TT_METAL_EMULE_MODE",
    "TT_METAL_NULL_KERNELS",
    "TT_METAL_KERNELS_EARLY_RETURN",
)
STREAMING = "TT_METAL_STREAMING_PROFILER"
# Each of these builds extra code into every kernel. Some do so whatever their value.
IF_PRESENT = ("TT_METAL_WATCHER", "TT_METAL_DPRINT_CORES")
UNLESS_0 = ("TT_METAL_LIGHTWEIGHT_KERNEL_ASSERTS", "TT_METAL_LLK_ASSERTS", "TT_METAL_DEVICE_PROFILER", STREAMING)
# After this timeout, ttnn's calls return without running anything. xbench has its own.
OPERATION_TIMEOUT = "TT_METAL_OPERATION_TIMEOUT_SECONDS"


def refuse_stand_ins() -> None:
    for variable in NOT_A_CARD:
        if variable in os.environ:
            raise NoDevice(
                f"{variable} is set, so the times would not be those of kernels on a card. "
                "Unset it, or use device=sim for a simulator."
            )


def refuse_what_takes_the_pad() -> None:
    if _is_on(STREAMING):
        raise NoDevice(f"{STREAMING} is set, and takes the L1 that stamps use. Unset it, or use device.timing=trace.")


def drop_operation_timeout() -> None:
    os.environ.pop(OPERATION_TIMEOUT, None)


def instruments(has_profiler: bool) -> tuple[str, ...]:
    """Those that are set. The profiler is no extra where it is the method of timing."""
    present = [name for name in IF_PRESENT if name in os.environ]
    return (
        *present,
        *(name for name in UNLESS_0 if _is_on(name) and not (has_profiler and name in profiler.ENVIRONMENT)),
    )


def _is_on(variable: str) -> bool:
    return os.environ.get(variable, "0") not in ("", "0")
