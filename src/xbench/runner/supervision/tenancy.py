"""A run's use of one chip that others may want: when it may be opened, and when it may be reset."""

import os
import shlex
import threading
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

from xbench import backends
from xbench.devices import cards, tt_smi
from xbench.devices.settings import DeviceSettings
from xbench.errors import NoDevice
from xbench.runner.supervision.locks import BoardLock, KeepWaiting, Lock
from xbench.runner.supervision.others import is_running, others_on, who
from xbench.runner.supervision.reset import run_reset
from xbench.runner.worker.process import POLL_S, Stopped


class MustNotReset(Exception):
    """Says whose work a reset might destroy."""


class Tenancy:
    """An emulator or a simulator has no chip, and then there is nobody to wait for."""

    def __init__(
        self, settings: DeviceSettings, stop: threading.Event, tell: Callable[[str], None], is_wanted: KeepWaiting
    ) -> None:
        self._settings, self._stop, self._tell, self._is_wanted = settings, stop, tell, is_wanted
        self.name = f"Device {settings.id[0]}"
        # Named once: numbers shift when a hung card drops off the bus.
        self.chip = backends.chip(settings)
        self.environment = tt_smi.seeing_only(self.chip)
        self.workers: set[int] = set()  # the ended too, since the driver lists a killed one that is stuck in it
        self.resets = 0
        self._locks = ExitStack()
        self._board: BoardLock | None = None
        self._told_of: list[int] = []

    def take(self) -> None:
        """Holds the card against other xbench processes, until `close`."""
        if self.chip:
            waiting = self._waiting(f"for card {self.chip.address}, which another xbench process is using")
            lock = self._locks.enter_context(closing(Lock(f"card-{self.chip.address}")))
            lock.take(lambda: waiting() and self._is_wanted())
            self._board = self._locks.enter_context(closing(BoardLock(self.chip.board)))
            self._enter_board()

    def close(self) -> None:
        self._locks.close()

    def is_shared(self) -> bool:
        """Whether another process has the chip open. It says who, once."""
        others = list(filter(is_running, others_on(self.chip, self.workers))) if self.chip else []
        if self.chip and others and others != self._told_of:
            if os.getpid() in others:
                raise NoDevice(f"This process has card {self.chip.address} open itself. Close its ttnn device first.")
            self._tell(f"Waiting for card {self.chip.address}, which {who(others)} has open.")
        self._told_of = others
        return bool(others)

    def wait_for_others(self) -> bool:
        """Says whether there were any."""
        has_waited = False
        while self.is_shared():
            has_waited = True
            if self._stop.wait(POLL_S) or not self._is_wanted():
                raise Stopped
        return has_waited

    def must_make_way(self) -> bool:
        """Whether another chip on the board is waiting for a reset."""
        return bool(self._board and self._board.is_to_be_reset())

    def make_way(self) -> None:
        assert self._board
        self._board.leave()
        self._enter_board()

    def reset(self, log: Path) -> str | None:
        """Gives what the command complained of, if anything. It is not run if someone has opened the chip by then."""
        settings, complaint = self._settings, None
        try:
            if self._board:
                self._board.clear(self._waiting(f"for the other chips on {self.name.lower()}'s board to pause"))
            with closing(Lock("reset")) as turn:
                turn.take(self._waiting("for another reset to end"))
                command = tt_smi.reset_command(settings, self.chip)
                if not self.is_shared():
                    self._refuse_if_it_may_harm()
                    self.resets += 1
                    self._tell(f"{self.name}: reset {self.resets} of {settings.max_resets}: {shlex.join(command)}")
                    complaint = run_reset(command, self.environment, settings.reset_timeout, log)
        finally:
            if self._board:
                self._board.leave()
        self._enter_board()
        return complaint

    def reset_line(self) -> str:
        return tt_smi.reset_line(self._settings, self.chip)

    def _refuse_if_it_may_harm(self) -> None:
        if not self.chip:
            return
        for chip in (self.chip, *tt_smi.reset_with(self.chip)):
            it = "the chip" if chip is self.chip else f"{chip.address}, the card's other chip"
            if self._settings.reset is None and chip not in (self.chip, *cards.visible_chips().values()):
                raise MustNotReset(f"it would also reset {it}, which this run was not given. device.reset allows that")
            if chip.holders is None:
                raise MustNotReset(f"the driver does not say who has open {it}, as tt-kmd 2.5 and later do")
            if others := others_on(chip, self.workers):
                raise MustNotReset(f"{who(others)} has open {it}")

    def _enter_board(self) -> None:
        if self._board:
            self._board.enter(self._waiting(f"for a reset on {self.name.lower()}'s board"))

    def _waiting(self, what_for: str) -> KeepWaiting:
        unsaid = [f"Waiting {what_for}."]

        def keep_waiting() -> bool:
            if unsaid:
                self._tell(unsaid.pop())
            return not self._stop.wait(POLL_S)

        return keep_waiting
