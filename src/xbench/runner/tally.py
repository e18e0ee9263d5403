"""What a run has done so far."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from xbench.analysis.rows import STATUSES
from xbench.config.overrides import as_override_text
from xbench.findings import Findings
from xbench.runner.filing import Filing
from xbench.runner.jobs import Run

# A table longer than this is not read, and memory must not grow with the sweep.
KEPT_ROWS = 200


@dataclass(frozen=True)
class Winner:
    """The best point of a search."""

    exp: str
    metric: str
    value: float | None  # None if no trial gave one
    is_modelled: bool
    command: str
    others: Sequence[tuple[float, str]] = ()  # each other trial's value and searched parameters, the best first
    fixed: Mapping[str, Any] = field(default_factory=dict)  # the parameters that all trials share
    round: str = ""
    chip: str | None = None
    model: str | None = None


@dataclass
class Tally:
    run_id: str
    outputs: Path
    rounds: list[str]
    total: int
    statuses: Counter[str] = field(default_factory=Counter)
    earlier: Counter[str] = field(default_factory=Counter)  # points that resume found done
    rows: list[dict[str, Any]] = field(default_factory=list)  # the first ones
    shown_keys: dict[str, list[str]] = field(default_factory=dict)  # by experiment: what the run set or swept
    has_experiment_error: bool = False
    winners: list[Winner] = field(default_factory=list)
    done: int = 0  # points, of which a script's has several rows
    left_out: int = 0  # points of stored rounds that cannot be run as they were
    pytest_status: int = 0
    findings: Findings = field(default_factory=Findings)

    @classmethod
    def of(cls, run: Run, filings: Sequence[Filing], total: int) -> "Tally":
        tally = cls(run.run_id, run.outputs, list(dict.fromkeys(filing.round.label for filing in filings)), total)
        for sweep in (filing.sweep for filing in filings):
            varying = {key for axis in sweep.axes if len(axis) > 1 for key in axis.columns}
            keys = [key for key in sweep.keys if key in varying or not sweep.is_option(key)]
            tally.shown_keys[sweep.exp] = list(dict.fromkeys([*tally.shown_keys.get(sweep.exp, ()), *keys]))
        return tally

    def add(self, row: dict[str, Any]) -> None:
        self.statuses[row["status"]] += 1
        # A point may turn out to use a file that has changed.
        if not any(label.partition("@")[0] == row["round"].partition("@")[0] for label in self.rounds):
            self.rounds = [*(self.rounds if self.rows else ()), row["round"]]
        if len(self.rows) < KEPT_ROWS:
            self.rows.append(row)

    def label(self, row: dict[str, Any]) -> str:
        """Names a row's point, or its test."""
        keys = [key for key in self.shown_keys.get(row["exp"], ()) if key in row]
        keys += ["test"] if row.get("xb_test") and row.get("test") else []
        return " ".join([row["exp"], *(f"{key}={as_override_text(row[key])}" for key in keys)])

    @property
    def summary(self) -> str:
        parts = [f"{self.statuses[status]:,} {status}" for status in STATUSES if self.statuses[status]]
        if self.earlier:
            failed = self.earlier.total() - self.earlier["ok"] - self.earlier["skipped"]
            parts.append(f"{self.earlier.total():,} done before" + (f" ({failed:,} of them failed)" if failed else ""))
        return ", ".join([*parts, *[f"{self.left_out:,} left out"] * bool(self.left_out)])

    @property
    def exit_status(self) -> int:
        failed = set(self.statuses + self.earlier) - {"ok", "skipped"}
        return (
            2
            if self.has_experiment_error
            else int(bool(failed or self.left_out) or any(winner.value is None for winner in self.winners))
        )


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, after what was done has been stored."""

    def __init__(self, tally: Tally) -> None:
        super().__init__()
        self.tally = tally
