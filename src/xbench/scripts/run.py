"""One run of a script, or of one test: its rows, and what vouches for them."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from xbench.analysis.programs import Identity, named
from xbench.analysis.signatures import Signature
from xbench.digests import digest_of
from xbench.emu.model.dispatch import period_us
from xbench.errors import CompileError, Fault, Mismatch
from xbench.findings import LAUNCHED
from xbench.inputs.reads import Reads
from xbench.measuring.digest import output_digest
from xbench.measuring.outcome import Outcome
from xbench.scripts.failures import refusal_note
from xbench.scripts.fingerprint import Fingerprint
from xbench.scripts.reading import Operand

BY_ASSERTION, BY_OUTPUT = "script", "run.expect"
UNVERIFIED = (
    "No assertion ran after this launch, so its row is not verified. "
    "If the script prints its verdict, make that the check, as in run.expect=PASS."
)
CAUGHT = "An assertion failed, and the script went on. So its rows are not verified."


@dataclass
class Row:
    """One program in one region."""

    number: int
    region: str | None
    identity: Identity
    signature: Signature
    printed_before: int  # how many characters the script had printed at its first launch
    outcome: Outcome = field(default_factory=Outcome)
    launches: int = 0

    def ends_with(self, results: Sequence[np.ndarray], operands: Sequence[Operand]) -> None:
        """It is the last launch of a stock op, which returned these."""
        shapes = [*self.identity.shapes, *(list(each.shape) for each in results)]
        self.identity = self.identity._replace(shapes=shapes)
        self.signature = self.signature._replace(outputs=[(each.shape, each.form) for each in operands])
        self.outcome.columns["output_digest"] = output_digest(list(results))


@dataclass
class ScriptRun:
    file: Path
    test: str | None = None  # its name within the file
    columns: dict[str, Any] = field(default_factory=dict)  # that all its rows have
    status: str | None = None  # of its first failure
    message: str = ""
    reads: Reads = field(default_factory=Reads)
    region: str | None = None
    rows: dict[tuple[int, str | None], Row] = field(default_factory=dict)
    order: list[Row] = field(default_factory=list)  # the row of each launch that could be measured
    programs: dict[object, list[tuple[Fingerprint, Row]]] = field(default_factory=lambda: defaultdict(list))
    stock_numbers: dict[str, int] = field(default_factory=dict)  # of those that a card's profiler times
    program_count: int = 0
    untimed: dict[str, list[str]] = field(default_factory=dict)  # by region: what was launched and has no row
    notes: dict[str, None] = field(default_factory=dict)
    printed: str = ""
    asserted_rows: int = 0  # how many rows it had at the last assertion that passed
    has_caught_a_failure: bool = False
    unbuilt: Row | None = None  # of the last launch, if that did not build. It is stored if the run ends there

    def fail(self, status: str, message: str) -> None:
        """The first cause stands. The emulator only adds to a timeout's, to say where the kernels were."""
        if self.status is None or (self.status == status and message.startswith(self.message)):
            self.status, self.message = status, message

    def conclude(self, expect: str | None) -> None:
        """Gives each row the checks that came after its first launch. It may be called again."""
        matched = max((match.end() for match in re.finditer(expect, self.printed, re.M)), default=0) if expect else 0
        if expect and self.rows and not matched:
            self.fail(Mismatch.status, f"nothing that it printed matches run.expect={expect}")
        for position, row in enumerate(self.rows.values()):
            passed = {BY_ASSERTION: position < self.asserted_rows, BY_OUTPUT: row.printed_before < matched}
            row.outcome.verified = [name for name in passed if passed[name] and not self.has_caught_a_failure]
            if row.outcome.verified and row.outcome.unwritten:
                self.fail(Fault.status, row.outcome.unwritten)

    def outcomes(self) -> list[Outcome]:
        """A run that launched nothing has one, which holds only its status."""
        rows, status, message = list(self.rows.values()), self.status or "ok", self.message
        rows += [self.unbuilt] if self.unbuilt and status == CompileError.status else []
        self.notes.pop(refusal_note(message.partition(f"\n  {LAUNCHED}")[0]), None)
        if status == Mismatch.status:
            causes = [row.outcome.unwritten for row in rows if row.outcome.unwritten][:1]
            message = "\n".join([message, *(causes or next(filter(None, (row.outcome.hints() for row in rows)), []))])
        programs = {row.number: row.identity for row in reversed(rows)}
        names = dict(zip(programs, named(list(programs.values())), strict=True))
        outcomes = [self.described(row, *names[row.number]) for row in rows] or [self.described()]
        shared = {"xb_rows": len(outcomes), "xb_untimed": json.dumps(self.untimed) if self.untimed else None}
        periods = self._with_dispatch() if status == "ok" else {}
        for outcome in outcomes:
            outcome.status, outcome.message = status, message
            outcome.columns |= shared
            if None in periods:
                outcome.columns["xb_run_modelled_with_dispatch_us"] = periods[None]
            if (region := outcome.columns.get("xb_region")) and region in periods:
                outcome.columns["xb_region_modelled_with_dispatch_us"] = periods[region]
            if status == "ok" and rows and not outcome.verified:
                outcome.notes += filter(None, (CAUGHT if self.has_caught_a_failure else UNVERIFIED, outcome.unwritten))
        return outcomes

    def _with_dispatch(self) -> dict[str | None, float]:
        """By region, and under None of the whole run. It depends on the launches' order, which rows do not keep."""
        orders: dict[str | None, list[Row]] = defaultdict(list)
        for row in self.order:
            for region in {None, row.region}:
                orders[region].append(row)
        return {
            region: period_us([launch for row in order for launch in row.outcome.launches])
            for region, order in orders.items()
            if all(row.outcome.launches for row in order)
            and not (self.untimed if region is None else region in self.untimed)
        }

    def described(self, row: Row | None = None, name: str = "", identity: Identity | None = None) -> Outcome:
        outcome = row.outcome if row else Outcome()
        columns, parameters = self.columns | outcome.columns, dict[str, Any]({"test": self.test} if self.test else {})
        if row:
            stored = (identity or row.identity).to_json()
            columns |= {"xb_name": name or row.identity.name, "xb_launches": row.launches, "xb_region": row.region}
            columns |= {"xb_identity": stored, "xb_program": digest_of(stored), "xb_signature": row.signature.to_json()}
            parameters["program"] = row.number
        return replace(outcome, columns=columns, parameters=parameters, notes=[*self.notes, *outcome.notes])
