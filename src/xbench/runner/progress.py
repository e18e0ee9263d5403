"""Showing a run as it goes: a bar on a terminal, plain lines elsewhere, and failures as they happen."""

import sys
import time
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from xbench.analysis.rows import FAILURES
from xbench.findings import REMEMBERED, kind_of, laid_out, split_notes
from xbench.runner.tally import Tally
from xbench.terminal import printable, say

LINE_INTERVAL_S = 10


class Progress:
    def __init__(self, tally: Tally, with_bar: bool = True) -> None:
        self._tally, self._with_bar = tally, with_bar
        self._started = self._last_line = time.monotonic()
        self._next_running_line = self._started
        self._said: set[str] = set()
        self._bar: Any = None

    def __enter__(self) -> "Progress":
        if self._with_bar and sys.stderr.isatty():
            from rich import progress
            from rich.console import Console

            columns = (progress.BarColumn(), progress.TextColumn("{task.description}", markup=False))
            self._bar = progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
            self._task = self._bar.add_task(self._state(), total=self._tally.total)
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()

    def once(self, text: str) -> None:
        if self._is_new(text):
            say(text)

    def rows(self, rows: Sequence[dict[str, Any]]) -> None:
        """Those of one point or test, which all fail together."""
        row = rows[0]
        label, findings = self._tally.label(row), self._tally.findings
        if row["status"] in (*FAILURES, "not_run"):
            findings.add(f"{row['status']}: {label}", row["message"])
        # Those of tests wait for the end, below pytest's own report.
        for finding in () if row.get("xb_test") else findings.take():
            say(finding)
        for note in (note for each in rows for note in split_notes(each.get("xb_notes") or "")):
            if self._is_new(kind_of(note)):
                say(laid_out(f"warning: {label}", note))

    def running(self, row: dict[str, Any], text: str) -> None:
        """Of a long launch of that point."""
        line = f"{self._tally.label(row)}: {text}"
        if self._bar:
            self._bar.update(self._task, description=f"{self._state()}. {printable(line)}")
        elif (now := time.monotonic()) >= self._next_running_line:
            self._next_running_line = now + LINE_INTERVAL_S
            say(line)

    def update(self) -> None:
        if self._bar:
            self._bar.update(self._task, completed=self._tally.done, description=self._state())
        elif time.monotonic() - self._last_line >= LINE_INTERVAL_S and self._tally.done < self._tally.total:
            self._last_line = time.monotonic()
            say(self._state())

    def _state(self) -> str:
        tally = self._tally
        text = f"{tally.done:,}/{tally.total:,} points"
        if ran := tally.done - tally.earlier.total():
            left = (time.monotonic() - self._started) / ran * (tally.total - tally.done)
            text += f": {tally.summary}; {timedelta(seconds=round(left))} left"
        return text

    def _is_new(self, text: str) -> bool:
        if text in self._said:
            return False
        if len(self._said) >= REMEMBERED:
            self._said.clear()
        self._said.add(text)
        return True
