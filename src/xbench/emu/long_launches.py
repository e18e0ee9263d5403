"""Word of a launch that keeps the emulator busy for long. A process has one listener, whatever emulators it opens."""

import time
from collections.abc import Callable

QUIET_S, INTERVAL_S = 3.0, 1.0
_listeners: list[Callable[[str], object]] = []


def listen(tell: Callable[[str], object]) -> None:
    _listeners[:] = [tell]


class Watch:
    """Of one launch."""

    def __init__(self, op: str | None, modelled_us: Callable[[], float | None]) -> None:
        self._op, self._modelled_us = op, modelled_us
        self._began = time.monotonic()
        self._next = self._began + QUIET_S

    def look(self) -> None:
        if (now := time.monotonic()) < self._next:
            return
        self._next, so_far = now + INTERVAL_S, self._modelled_us()
        for tell in _listeners:
            tell(
                f"{self._op or 'a launch'} has run for {now - self._began:.0f} s"
                + ("" if so_far is None else f", and is at {so_far:,.0f} us of modelled time")
            )
