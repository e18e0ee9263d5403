"""A limit on the CPU time of one call. The compiler's processes do not count."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

from xbench.errors import Hang


@contextmanager
def at_most(seconds: float) -> Iterator[None]:
    """The emulator adds to the Hang where its kernels were."""

    def expire(*_: object) -> None:
        raise Hang(f"it takes over {seconds:g} s of CPU")

    earlier = signal.signal(signal.SIGPROF, expire)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, earlier)
