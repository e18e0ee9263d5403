"""Timing by traces: what each further launch adds to a replay, so that the replay's own cost cancels."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager

from xbench.errors import Invalid
from xbench.hardware.program import Compute, Program

Sampler = Callable[[], float]  # gives microseconds
# Records that many launches. Until it is left, its Sampler times one replay of them.
Capture = Callable[[int], AbstractContextManager[Sampler]]

# Long enough that the host's jitter, some tens of microseconds, is about 1% of a sample.
LONG_TRACE_US = 3000.0
# The long trace holds this many times the launches of the short one.
TRACE_RATIO = 4
# Enough to fill LONG_TRACE_US with the quickest program.
MAX_TRACE_LAUNCHES = 1024
# About twice what a trace was seen to hold for a launch, and for loading and configuring one processor of one core.
MOST_LAUNCH_BYTES = 4096
MOST_BINARY_BYTES = 2048
TRISCS = 3


@contextmanager
def time_per_launch(capture: Capture, room: int) -> Iterator[Sampler]:
    """The two traces grow until the longer is long enough, or until they would hold more than `room` launches."""
    with ExitStack() as stack:
        short, long = 1, TRACE_RATIO
        replay_long = stack.enter_context(capture(long))
        # Three tries, since a first replay is slow and any one may be interrupted.
        while any(replay_long() < LONG_TRACE_US for _ in range(3)):
            if long * TRACE_RATIO > min(MAX_TRACE_LAUNCHES, room - long):
                break
            stack.close()
            short, long = long, long * TRACE_RATIO
            replay_long = stack.enter_context(capture(long))
        replay_short = stack.enter_context(capture(short))
        replay_short()
        yield lambda: (replay_long() - replay_short()) / (long - short)


def share_of_region(programs: Sequence[Program], region_bytes: int) -> int:
    """The bytes of the trace region that each program may fill.

    ttnn never gets back the room of a capture that overflowed, so what might not fit is refused beforehand.
    """
    share = region_bytes // len(programs)
    needed = (1 + TRACE_RATIO) * max(map(_most_launch_bytes, programs))
    if needed > share:
        raise Invalid(
            f"this program's traces may not fit in the trace region of {region_bytes} bytes. "
            f"Set device.trace_region_size={needed * len(programs)} or more."
        )
    return share


def _most_launch_bytes(program: Program) -> int:
    """As if no two cores could share a command."""
    total = MOST_LAUNCH_BYTES
    for kernel in program.kernels:
        binaries = TRISCS if isinstance(kernel.config, Compute) else 1
        args = len(kernel.common_args) + max(map(len, kernel.runtime_args.values()), default=0)
        total += len(kernel.cores) * (binaries * MOST_BINARY_BYTES + 4 * args)
    return total
