"""Which points a round already has."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache

from xbench.inputs.record import read_inputs
from xbench.results.store import read_rows
from xbench.runner.filing import Filing
from xbench.runner.jobs import Job
from xbench.runner.rows import Row, declared_inputs
from xbench.runner.today import Today
from xbench.terminal import say

# These say nothing of the point itself.
RUN_AGAIN = ("not_run", "crash")
_COLUMNS = ("exp", "status", "run_id", "xb_index", "xb_rows", "xb_inputs", "xb_settings")


class EarlierRows:
    """One row for each point that was done, and whose inputs are still the same."""

    def __init__(self, filing: Filing, also: Collection[str] = (), but_run: str | None = None) -> None:
        filed = next(iter(filing.filed.values()))
        today, tell = Today(filed.roots, filing.sweep.first()), cache(say)
        points = defaultdict(list)
        for row in read_rows(filed.run.outputs, round=filed.round.label, columns=[*_COLUMNS, *also]):
            points[row["run_id"], row["xb_index"]].append(row)
        self._rows: dict[tuple[str, ...], list[Row]] = defaultdict(list)
        for row, *others in points.values():
            if row["status"] in RUN_AGAIN or row["run_id"] == but_run or len(others) + 1 < (row["xb_rows"] or 1):
                continue
            if changed := today.changes(inputs := read_inputs(row["xb_inputs"])):
                tell(f"Points that depend on {', '.join(changed)} run again, since that may have changed.")
            else:
                self._rows[row["exp"], inputs.declared, row["xb_settings"]].append(row)

    def __iter__(self) -> Iterator[Row]:
        return (row for rows in self._rows.values() for row in rows)

    def claim(self, job: Job, blank: Row) -> Row | None:
        """Each row stands in once, so a point that a sweep lists twice gets two."""
        rows = self._rows.get((blank["exp"], declared_inputs(job).declared, blank["xb_settings"]))
        return rows.pop() if rows else None
