"""The `timeout` of a point, or of each program of a script."""

import signal
from collections.abc import Callable

from xbench.errors import Hang


def overdue(seconds: float) -> str:
    return f"not finished after timeout={seconds:g} seconds"


class TimeLimit:
    """Ends Python code, and the emulator, with a reason. What blocks in native code is killed by the parent.

    It is made in the main thread, where Python runs signal handlers. Any thread may then restart it.
    """

    def __init__(self, seconds: float, tell_parent: Callable[[bool], object]) -> None:
        self._seconds, self._tell_parent = seconds, tell_parent
        self.is_on_device = False
        # A process that may be queued for a card is timed by the parent alone, which can see whom it waits for.
        self.may_be_queued = False
        self.has_struck_the_device = False
        self.on_expiry: Callable[[Hang], object] = lambda hang: None
        signal.signal(signal.SIGALRM, self._expire)

    def restart(self, on_device: bool = True) -> None:
        """A rehearsal is not `on_device`, and cannot leave it hung."""
        self.is_on_device = on_device and not self.may_be_queued
        self._tell_parent(self.is_on_device)
        signal.setitimer(signal.ITIMER_REAL, 0 if self.may_be_queued else self._seconds)

    def stop(self) -> None:
        signal.setitimer(signal.ITIMER_REAL, 0)

    def _expire(self, *_: object) -> None:
        hang = Hang(overdue(self._seconds))
        if self.is_on_device:
            self.has_struck_the_device = True
            self.on_expiry(hang)
        raise hang
